/* Walks call stacks by the objects' own unwind tables. Every function here may run in a signal
 * handler, on many threads at once and nested on one: none locks, calls malloc, changes errno or
 * reads memory unchecked, and a walk needs under 2 KiB of stack. */
#ifndef SONDE_UNWIND_UNWIND_H
#define SONDE_UNWIND_UNWIND_H

#include "common/stream/frame.h"
#include "runtime/export.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* A thread's own stack. When the stack pointer lies in it, all from there to `high` is readable.
 * Any other memory is probed before it is read. Both 0 if unknown. */
struct stack_bounds {
    uintptr_t low, high;
};

/* Call once, before any walk and before the program can have called dlopen: the objects loaded
 * now are taken to stay. Runs ahead of libc's constructors and the sanitizers' start-up. */
void unwind_init(void);

enum { CUT_WATCHED_FRAMES = 128, CUT_INNER_FRAMES = 512 };

/* What a walk leaves of a stack that it had to cut, so that later walks can be short. */
struct cut_stack {
    size_t outer_start;   /* where the outer end lies among the frames; 0 if the stack was whole */
    uint64_t digest;      /* of the return addresses at `outermost` */
    uintptr_t *outermost; /* room for CUT_WATCHED_FRAMES, which the caller gives */
};

/* Each fills `frames`, which holds RAW_MAX_DEPTH, innermost first, and returns their count
 * (at least 1). A stack that is too deep keeps both its ends around RAW_MARKER_FRAMES_OMITTED;
 * a walk that cannot reach the root, or not in 131072 frames, ends with RAW_MARKER_CALLERS_UNKNOWN.
 */
size_t unwind_context(const ucontext_t *context, struct stack_bounds stack, raw_frame *frames,
                      struct cut_stack *cut);
/* The first frame is that of the function that calls this. */
size_t unwind_caller(struct stack_bounds stack, raw_frame *frames) EXPORTED(unwind_caller);

/* After unwind_context has cut a stack: walks CUT_INNER_FRAMES only, and keeps the outer end that
 * `frames` still holds. */
size_t unwind_inner_end(const ucontext_t *context, struct stack_bounds stack, raw_frame *frames,
                        struct cut_stack *cut);
/* Whether the outermost frames of a stack that was cut are still in the same calls. */
bool unwind_has_same_outer_end(const ucontext_t *context, struct stack_bounds stack,
                               const struct cut_stack *cut);

/* The frame for one code address. */
raw_frame unwind_frame_at(uintptr_t address) EXPORTED(unwind_frame_at);

/* Whether the tables say that, at this return address, the frame pointer leads to the caller. */
bool unwind_has_frame_pointer(uintptr_t return_address);

/* An ELF object that a walk has met. It never changes, and outlives dlclose. */
struct code_object {
    const char *path; /* absolute, or "[vdso]" */
    uint8_t build_id[RAW_BUILD_ID_BYTES];
    uint8_t build_id_size;
    /* Only for an object with no build id, else 0: of its file; UINT64_MAX if that is gone. */
    uint64_t file_size, file_mtime_ns;
    /* Only for the vDSO, which has no file: its whole ELF image. */
    const void *image;
    size_t image_size;
};

/* The object that has just been loaded at `address`, never taken for an earlier one; or NULL. */
const struct code_object *unwind_object_anew(uintptr_t address);

/* A hash of the build id of the object at `address`, or 0. It does not look for the file. */
uint64_t unwind_build_digest(uintptr_t address);

/* The object that a frame names; NULL for RAW_OBJECT_NONE and RAW_OBJECT_MARKER. */
const struct code_object *unwind_object(uint32_t number);

#endif
