/* Pieces of x86-64 code that are known by their bytes. */
#ifndef SONDE_UNWIND_IDIOMS_X86_64_H
#define SONDE_UNWIND_IDIOMS_X86_64_H

#include "runtime/unwind/cfi.h"
#include "runtime/unwind/rule.h"

/* Whether a call instruction ends at `address`. */
bool follows_call(uintptr_t address, struct memory *memory);

/* Whether it is a call to `function`: direct, through the GOT or through the PLT. */
bool follows_call_to(uintptr_t address, uintptr_t function, struct memory *memory);

/* The rule for the places in libc where the table is missing, wrong or slow. */
bool idiom_rule(uintptr_t pc, bool is_return, struct memory *memory, rule *result);

/* The mark of the functions through which an exception leaves, such as _Unwind_RaiseException. */
static inline bool saves_exception_registers(const struct cfi_row *row)
{
    return row->place[RAX] == CFI_AT_OFFSET && row->place[RDX] == CFI_AT_OFFSET;
}

/* Whether such a function has begun to overwrite its own return address and saves with those of
 * the frame that it is about to jump to. */
bool installs_exception_handler(uintptr_t pc, struct memory *memory);

/* glibc's `_init` is this long or longer, and its call of __gmon_start__ returns within it. */
enum { LEAST_INIT_BYTES = 23 };

#endif
