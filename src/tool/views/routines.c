#include "tool/views/routines.h"

#include "common/base/alloc.h"

#include <fnmatch.h>
#include <string.h>

/* What follows a call to one of these is another path's code, and would close a false loop. */
static bool never_returns(const char *name)
{
    static const char *const patterns[] = {
        "abort",
        "exit",
        "_exit",
        "_Exit",
        "quick_exit",
        "pthread_exit",
        "err",
        "errx",
        "longjmp",
        "_longjmp",
        "siglongjmp",
        "__longjmp_chk",
        "__assert_fail",
        "__stack_chk_fail",
        "__chk_fail",
        "__fortify_fail",
        "__libc_fatal",
        "malloc_printerr",
        "_Unwind_Resume",
        "__cxa_throw*",
        "__cxa_rethrow",
        "__cxa_bad_*",
        "__clang_call_terminate",
        "std::terminate",
        "std::__throw_*",
        "std::__glibcxx_assert_fail",
        "_gfortran_stop_*",
        "_gfortran_error_stop_*",
        "_gfortran_runtime_error*",
        "_gfortran_os_error*",
    };
    char *plain = alloc_string(name);
    bool found = false;

    plain[strcspn(plain, "@(")] = '\0';
    for (size_t i = 0; i < COUNT_OF(patterns) && !found; i++)
        found = *patterns[i] == *plain && fnmatch(patterns[i], plain, 0) == 0;
    free(plain);
    return found;
}

static int compare_to_code(const struct profile *profile, uint32_t object, uint64_t address,
                           const struct code *code)
{
    uint32_t its_object = profile->functions.items[code->function].object;

    return object != its_object ? COMPARE(object, its_object) : COMPARE(address, code->address);
}

static int compare_code(const void *left, const void *right, void *context)
{
    const struct profile *profile = ((const struct routines *)context)->profile;
    const struct code *code = &profile->code.items[*(const uint32_t *)left];

    return compare_to_code(profile, profile->functions.items[code->function].object, code->address,
                           &profile->code.items[*(const uint32_t *)right]);
}

struct routines routines_index(const struct profile *profile)
{
    struct routines routines = {
        .profile = profile,
        .inputs = alloc_array(profile->functions.count, sizeof *routines.inputs),
        .dead_ends = alloc_array(profile->objects.count, sizeof *routines.dead_ends),
    };

    for (uint32_t i = 0; i < profile->code.count; i++)
        VEC_PUSH(&routines.by_address, i);
    if (routines.by_address.count)
        qsort_r(routines.by_address.items, routines.by_address.count, sizeof(uint32_t),
                compare_code, &routines);
    VEC_EACH(index, &routines.by_address) {
        const struct code *code = &profile->code.items[*index];
        struct routine_code *input = &routines.inputs[code->function];

        VEC_PUSH(&input->stretches, (struct stretch){code->address, code->bytes, code->size});
        input->dead_ends = &routines.dead_ends[profile->functions.items[code->function].object];
    }
    VEC_EACH(link, &profile->code_links)
        VEC_PUSH(&routines.inputs[link->function].links, (struct link){link->from, link->to});
    VEC_EACH(label, &profile->code_labels)
        if (never_returns(label->name))
            map_set(&routines.dead_ends[label->object], label->address, 0);
    return routines;
}

void routines_free(struct routines *routines)
{
    for (size_t i = 0; i < routines->profile->functions.count; i++) {
        VEC_FREE(&routines->inputs[i].stretches);
        VEC_FREE(&routines->inputs[i].links);
    }
    for (size_t i = 0; i < routines->profile->objects.count; i++)
        map_free(&routines->dead_ends[i]);
    free(routines->inputs);
    free(routines->dead_ends);
    VEC_FREE(&routines->by_address);
}

const struct code *routines_code_at(const struct routines *routines, uint32_t object,
                                    uint64_t address)
{
    const struct profile *profile = routines->profile;
    const struct code *below = NULL;

    for (size_t low = 0, high = routines->by_address.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct code *code = &profile->code.items[routines->by_address.items[middle]];

        if (compare_to_code(profile, object, address, code) < 0) {
            high = middle;
        } else {
            below = code;
            low = middle + 1;
        }
    }
    return below && profile->functions.items[below->function].object == object &&
                   address - below->address < below->size
               ? below
               : NULL;
}
