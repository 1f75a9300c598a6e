#include "tool/gprofng/loaded.h"

#include "common/base/alloc.h"
#include "tool/gprofng/experiment.h"
#include "tool/launch/leftovers.h"
#include "tool/result/heap_sites.h"
#include "tool/result/result.h"
#include "tool/result/sharing.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool folder_has(const char *folder, const char *name)
{
    char *path = alloc_format("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;

    free(path);
    return exists;
}

static int load(const char *name, struct profile *profile, struct error *error)
{
    struct stat facts;
    bool is_folder = stat(name, &facts) == 0 && S_ISDIR(facts.st_mode);

    if (is_folder && !folder_has(name, EXPERIMENT_RESULT) && folder_has(name, EXPERIMENT_FOREIGN))
        return error_set(error,
                         "%s was recorded by gprofng itself, and sonde cannot read such "
                         "experiments; record it again with 'sonde gprofng collect app'",
                         name);
    char *path = alloc_format("%s%s", name, is_folder ? "/" EXPERIMENT_RESULT : "");
    leftovers_settle(path);
    int status = result_load(path, profile, error);
    free(path);
    if (status == 0)
        sharing_prepare_result(profile);
    return status;
}

static int compare_starts(const void *left, const void *right, void *context)
{
    const struct thread *threads = context;
    const struct thread *a = &threads[*(const uint32_t *)left];
    const struct thread *b = &threads[*(const uint32_t *)right];

    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns) : COMPARE(a->tid, b->tid);
}

static void number_threads(struct loaded *loaded)
{
    const struct profile *profile = &loaded->profile;
    uint32_t *order = alloc_array(profile->threads.count, sizeof *order);
    uint32_t *counts = alloc_array(profile->processes.count, sizeof *counts);

    for (uint32_t i = 0; i < profile->threads.count; i++)
        order[i] = i;
    qsort_r(order, profile->threads.count, sizeof *order, compare_starts, profile->threads.items);
    loaded->thread_numbers = alloc_array(profile->threads.count, sizeof(uint32_t));
    for (size_t i = 0; i < profile->threads.count; i++) {
        uint32_t number = ++counts[profile->threads.items[order[i]].process];

        loaded->thread_numbers[order[i]] = number;
        if (number > loaded->most_threads)
            loaded->most_threads = number;
    }
    free(order);
    free(counts);
}

int loaded_open(const char *name, struct loaded *loaded, struct error *error)
{
    const struct profile *profile = &loaded->profile;

    *loaded = (struct loaded){.name = name};
    if (load(name, &loaded->profile, error) < 0)
        return -1;
    for (enum quantity quantity = 0; quantity < MEASURED_QUANTITIES; quantity++) {
        enum origin origin = quantity_kinds[quantity].origin;

        if (origin == FROM_SAMPLES ||
            (origin == FROM_HEAP ? profile->heaps.count : profile->thread_times.count))
            loaded->recorded |= 1U << quantity;
    }
    loaded->code = alloc_array(profile->functions.count, sizeof *loaded->code);
    VEC_EACH(stretch, &profile->code) {
        struct function_code *code = &loaded->code[stretch->function];

        if (!code->stretches++ || stretch->address < code->address)
            code->address = stretch->address;
        code->size += stretch->size;
    }
    number_threads(loaded);
    return 0;
}

void loaded_close(struct loaded *loaded)
{
    profile_free(&loaded->profile);
    free(loaded->code);
    free(loaded->thread_numbers);
    free(loaded->is_selected);
    free(loaded->selected);
}

bool loaded_selects(const struct loaded *loaded, uint32_t thread)
{
    return !loaded->is_selected ||
           (thread != NONE && loaded->is_selected[loaded->thread_numbers[thread]]);
}

static bool wait_is_from(enum wait_kind kind, enum origin origin)
{
    if (wait_kind_is_io(kind))
        return origin == (kind == WAIT_READ    ? FROM_READS
                          : kind == WAIT_WRITE ? FROM_WRITES
                                               : FROM_OTHER_IO);
    return origin == FROM_SYNC &&
           ((kind >= WAIT_MUTEX && kind <= WAIT_JOIN) || kind == WAIT_OPENMP);
}

static uint64_t heap_amount(struct heap_figures figures, enum quantity quantity)
{
    if (quantity == QUANTITY_ALLOCATED_BYTES || quantity == QUANTITY_ALLOCATIONS)
        return quantity == QUANTITY_ALLOCATIONS ? figures.allocations : figures.bytes;
    return quantity == QUANTITY_LEAKS ? figures.leaks : figures.leaked_bytes;
}

static void offer(const struct loaded *loaded, struct shares *shares, struct share share)
{
    if (share.amount && loaded_selects(loaded, share.thread))
        VEC_PUSH(&shares->list, share);
}

struct shares loaded_shares(const struct loaded *loaded, enum quantity quantity)
{
    const struct profile *profile = &loaded->profile;
    const struct quantity_kind *kind = &quantity_kinds[quantity];
    struct shares shares = {0};

    if (kind->origin == FROM_SAMPLES) {
        /* As in `report`, a sample with no weight still gives its functions a row. */
        VEC_EACH(sample, &profile->samples)
            if (!cost_is_zero(cost_of_sample(sample)) && loaded_selects(loaded, sample->thread))
                VEC_PUSH(&shares.list,
                         (struct share){sample->thread, sample->stack, sample->weight_ns, ""});
    } else if (kind->origin == FROM_HEAP) {
        VEC_EACH(total, &profile->heap_totals)
            offer(loaded, &shares,
                  (struct share){total->thread, total->stack,
                                 heap_amount(heap_figures_of(total), quantity), ""});
    } else {
        VEC_EACH(wait, &profile->waits) {
            const uint64_t by_unit[] = {wait->wall_ns, wait->bytes, wait->calls};

            if (wait_is_from(wait->kind, kind->origin))
                offer(loaded, &shares,
                      (struct share){wait->thread, wait->stack, by_unit[kind->unit], wait->object});
        }
    }
    return shares;
}

struct selection loaded_selection(const struct loaded *loaded, enum quantity quantity)
{
    struct shares shares = loaded_shares(loaded, quantity);
    struct selection selection;
    struct error never; /* an empty filter names nothing that could be missing */

    selection_make(&loaded->profile, &(struct filter){0}, &selection, &never);
    memset(selection.stack_costs, 0, loaded->profile.stacks.count * sizeof(struct cost));
    selection.total = (struct cost){0};
    VEC_EACH(share, &shares.list) {
        selection.total.ns += share->amount;
        if (share->stack != NONE) {
            selection.stack_costs[share->stack].ns += share->amount;
            selection.stack_costs[share->stack].samples++;
        }
    }
    VEC_FREE(&shares.list);
    return selection;
}
