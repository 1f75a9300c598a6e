#include "tool/render/shares.h"

#include "common/base/alloc.h"
#include "tool/render/number.h"
#include "tool/render/words.h"
#include "tool/views/tally.h"

#include <string.h>

enum { LEAST_PERCENT = 1, STRIPPED_PERCENT = 10, MOST_PROGRAMS = 4, MOST_OBJECTS = 3 };

struct share {
    const char *name;
    uint64_t amount, members;
};

struct shares {
    VEC(struct share) list;
    struct bytes_map by_name;
};

static uint32_t share_of(struct shares *shares, const char *name)
{
    uint32_t at =
        bytes_map_intern(&shares->by_name, name, strlen(name), (uint32_t)shares->list.count);

    if (at >= shares->list.count)
        VEC_PUSH(&shares->list, (struct share){.name = name});
    return at;
}

static int greatest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;

    return a->amount != b->amount ? COMPARE(b->amount, a->amount) : strcmp(a->name, b->name);
}

/* Sorts the shares, and keeps those that are worth naming. */
static void keep_greatest(struct shares *shares, uint64_t all, size_t most)
{
    size_t kept = 0;

    bytes_map_free(&shares->by_name);
    VEC_SORT(&shares->list, greatest_first);
    while (kept < most && kept < shares->list.count &&
           shares->list.items[kept].amount > all / 100 * LEAST_PERCENT)
        kept++;
    shares->list.count = kept;
}

void shares_print_programs(const struct terminal *terminal, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint32_t *places = alloc_array(profile->processes.count, sizeof *places);
    struct shares shares = {0};
    struct map pids = {0};
    char *text = NULL;

    /* A process counts for the last program that it ran. */
    for (size_t i = profile->processes.count; i-- > 0;) {
        const struct process *process = &profile->processes.items[i];
        uint64_t key = map_pair(process->rank, (uint32_t)process->pid);

        places[i] = share_of(&shares, process->name);
        shares.list.items[places[i]].members +=
            map_intern(&pids, key, (uint32_t)i) == i && selection->processes[i];
    }
    map_free(&pids);
    VEC_EACH(sample, &profile->samples)
        if (sample->thread != NONE && selection_holds(selection, sample))
            shares.list.items[places[profile->threads.items[sample->thread].process]].amount +=
                sample->weight_ns;
    keep_greatest(&shares, selection->total.ns, MOST_PROGRAMS);
    VEC_EACH(share, &shares.list) {
        words_append(&text, "%s%.0f%% %s", text ? ", " : "",
                     cell_percent(share->amount, selection->total.ns).real, share->name);
        if (share->members > 1)
            words_append(&text, " (%s processes)", number_count(share->members).text);
    }
    if (shares.list.count > 1)
        terminal_field(terminal, "Programs", COLOUR_FAINT, text);
    VEC_FREE(&shares.list);
    free(text);
    free(places);
}

void shares_print_stripped(const struct terminal *terminal, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint64_t *own = tally_own_amounts(selection), all = 0, unnamed = 0;
    struct shares shares = {0};
    char *text = NULL;

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        const struct object *object = &profile->objects.items[function->object];

        all += own[i];
        /* No package has the names of the kernel's "[vdso]". */
        if (function->kind != FUNCTION_UNNAMED || object->state != OBJECT_STRIPPED ||
            object->name[0] == '[')
            continue;
        uint32_t at = share_of(&shares, object->name);
        shares.list.items[at].amount += own[i];
        unnamed += own[i];
    }
    keep_greatest(&shares, all, MOST_OBJECTS);
    VEC_EACH(share, &shares.list)
        words_append(&text, "%s%s", text ? ", " : "", share->name);
    if (text && unnamed >= all / 100 * STRIPPED_PERCENT) {
        words_append(&text,
                     " %s stripped. For names, install the debug symbols (on Debian, "
                     "PACKAGE-dbgsym) or add --debuginfod, and record again.",
                     shares.list.count > 1 ? "are" : "is");
        terminal_field(terminal, "Names", COLOUR_WARM, text);
    }
    VEC_FREE(&shares.list);
    free(text);
    free(own);
}
