/* Finds the process's allocator, and starts to count. */
#include "common/stream/heap_record.h"
#include "heap/blocks.h"
#include "heap/extras.h"
#include "preload/next.h"
#include "preload/patch.h"
#include "runtime/core/recording.h"

#include <errno.h>
#include <string.h>

/* Go's linker marks its programs with a note of this name. */
static bool is_go(const struct link_map *program)
{
    for (const Elf64_Phdr *notes = NULL; (notes = segment_after(program, PT_NOTE, notes));) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(program->l_addr + notes->p_vaddr);
        const char *end = (const char *)note + notes->p_memsz;

        while ((const char *)(note + 1) + sizeof "Go" <= end) {
            if (note->n_namesz >= sizeof "Go" && memcmp(note + 1, "Go", sizeof "Go") == 0)
                return true;
            note = (const Elf64_Nhdr *)((const uint32_t *)(note + 1) + (note->n_namesz + 3ULL) / 4 +
                                        (note->n_descsz + 3ULL) / 4);
        }
    }
    return false;
}

/* After the preload's own start, whose allocations are not the program's. */
__attribute__((constructor(102))) static void start(void)
{
    if (!is_recording())
        return;

    int saved_errno = errno;
    struct dynamic program = dynamic_of(_r_debug.r_map), allocator = next_object("malloc");
    bool has_own_malloc = dynamic_find(&program, "malloc", "");
    /* A program's own malloc may reach libc's under its second name. */
    bool has_extras = has_own_malloc || !dynamic_is_libc(&allocator);
    uint32_t traits = (has_own_malloc ? RAW_HEAP_OWN_MALLOC : 0) |
                      (has_extras ? RAW_HEAP_OTHER_ALLOCATOR : 0) |
                      (is_go(program.map) ? RAW_HEAP_GO : 0);

    if (has_extras && !extras_redirect(&allocator))
        traits |= RAW_HEAP_EXTRAS_UNSEEN;
    blocks_start(traits);
    errno = saved_errno;
}
