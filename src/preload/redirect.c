#include "preload/redirect.h"

#include "common/base/bulky.h"
#include "preload/next.h"
#include "preload/patch.h"
#include "runtime/core/recording.h"

enum { MOST_REDIRECTED = 512 };

/* One thread at a time adds to it. */
BULKY static struct redirected redirected[MOST_REDIRECTED];
static _Atomic size_t redirected_count;

struct request {
    const struct dynamic *libc;
    bool (*is_wanted)(const char *name);
};

static void remember(const struct dynamic *libc, const Elf64_Sym *symbol)
{
    size_t count = redirected_count;

    for (size_t i = 0; i < count; i++)
        if (redirected[i].symbol == symbol)
            return;
    if (count == MOST_REDIRECTED)
        return;
    redirected[count] = (struct redirected){symbol, *symbol, dynamic_name(libc, symbol),
                                            dynamic_address(libc, symbol)};
    redirected_count = count + 1;
}

/* A library between the stand-in and libc asks for libc's function in order to pass calls on, and
 * would get them back. Versions that share an address are one function. */
static void redirect_one(const struct dynamic *stand_ins, Elf64_Sym *stand_in, void *context)
{
    const struct request *request = context;
    const struct dynamic *libc = request->libc;
    const char *name = dynamic_name(stand_ins, stand_in);
    const Elf64_Sym *chosen = dynamic_find(libc, name, dynamic_version(stand_ins, stand_in));

    if (!chosen || ELF64_ST_TYPE(chosen->st_info) != STT_FUNC || !request->is_wanted(name) ||
        !next_is_libcs(name))
        return;

    Elf64_Addr old = chosen->st_value;
    Elf64_Addr new = (uintptr_t)dynamic_address(stand_ins, stand_in) - libc->map->l_addr;

    for (Elf64_Sym *symbol = NULL; (symbol = dynamic_definition_after(libc, name, symbol));)
        if (symbol->st_value == old) {
            remember(libc, symbol);
            __atomic_store_n(&symbol->st_value, new, __ATOMIC_RELEASE);
        }
}

void redirect_libc(const struct dynamic *libc, const struct dynamic *stand_ins,
                   bool (*is_wanted)(const char *name))
{
    struct patch patch;

    next_find_all();
    if (!patch_begin(&patch, libc->map, libc->symbols)) {
        redirect_note_failure();
        return;
    }
    dynamic_each_function(stand_ins, redirect_one, &(struct request){libc, is_wanted});
    patch_end(&patch);
}

const struct redirected *redirect_symbol_over(const void *address)
{
    const struct redirected *first = NULL, *end = redirected + redirected_count;

    for (const struct redirected *each = redirected; each < end; each++)
        if ((uintptr_t)address - (uintptr_t)each->start < each->original.st_size &&
            (!first || each->symbol < first->symbol))
            first = each;
    return first;
}

const void *redirect_undone(const void *address)
{
    const struct redirected *end = redirected + redirected_count;

    for (const struct redirected *each = redirected; each < end; each++)
        if ((uintptr_t)each->start - each->original.st_value + each->symbol->st_value ==
            (uintptr_t)address)
            return each->start;
    return address;
}

void redirect_note_failure(void)
{
    if (is_recording())
        recording.image->stream.header->has_unseen_calls = true;
}
