#include "tool/export/ledger.h"

#include "common/base/alloc.h"

#include <stdio.h>
#include <string.h>

static size_t add_column(struct ledger *ledger, const char *name, const char *unit)
{
    VEC_PUSH(&ledger->columns, (struct ledger_column){name, unit});
    return ledger->columns.count - 1;
}

static int64_t *values_of(struct ledger *ledger, struct ledger_key key)
{
    uint32_t fresh = (uint32_t)ledger->rows.count;
    uint32_t row = bytes_map_intern(&ledger->row_of_key, &key, sizeof key, fresh);

    if (row == fresh)
        VEC_PUSH(&ledger->rows, (struct ledger_row){.key = key});
    return ledger->rows.items[row].values;
}

static int64_t *values_of_stack(struct ledger *ledger, uint32_t stack, uint32_t thread,
                                uint32_t region)
{
    const struct stack *node = &ledger->profile->stacks.items[stack];

    return values_of(ledger, (struct ledger_key){node->parent, node->location, thread, region});
}

static void add_times(struct ledger *ledger, bool has_wall)
{
    size_t samples = add_column(ledger, "samples", "count");
    size_t cpu = add_column(ledger, "cpu", "nanoseconds");
    size_t wall = has_wall ? add_column(ledger, "wall", "nanoseconds") : 0;

    ledger->chosen = cpu;
    VEC_EACH(sample, &ledger->profile->samples) {
        struct cost cost = cost_of_sample(sample);

        if (cost_is_zero(cost))
            continue;
        int64_t *values = values_of_stack(ledger, sample->stack, sample->thread, sample->region);
        figure_add(&values[samples], cost.samples);
        figure_add(&values[cpu], cost.ns - cost.off_cpu_ns);
        if (has_wall)
            figure_add(&values[wall], cost.ns);
    }
}

/* The first four have the names that Go's heap profiles gave them. */
static void add_heap(struct ledger *ledger)
{
    size_t allocations = add_column(ledger, "alloc_objects", "count");
    size_t bytes = add_column(ledger, "alloc_space", "bytes");
    size_t leaks = add_column(ledger, "inuse_objects", "count");
    size_t leaked_bytes = add_column(ledger, "inuse_space", "bytes");
    size_t at_peak_bytes = add_column(ledger, "peak_space", "bytes");

    VEC_EACH(total, &ledger->profile->heap_totals) {
        int64_t *values = values_of_stack(ledger, total->stack, total->thread, 0);

        figure_add(&values[allocations], total->allocations);
        figure_add(&values[bytes], total->bytes);
        figure_add(&values[leaks], total->leaks);
        figure_add(&values[leaked_bytes], total->leaked_bytes);
        figure_add(&values[at_peak_bytes], total->at_peak_bytes);
    }
}

static void add_work(struct ledger *ledger, const struct profile *profile)
{
    static const enum measure measures[] = {MEASURE_INSTRUCTIONS, MEASURE_FLOPS, MEASURE_LOADS,
                                            MEASURE_STORES, MEASURE_BYTES};
    size_t first = ledger->columns.count;

    ledger->chosen = first;
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        add_column(ledger, measure_info(measures[i])->name,
                   measures[i] == MEASURE_BYTES ? "bytes" : "count");
    VEC_EACH(execution, &profile->executions) {
        int64_t *values =
            values_of(ledger, (struct ledger_key){NONE, execution->location, execution->thread, 0});
        struct work work = {0};

        work_add_execution(&work, profile, execution);
        for (size_t i = 0; i < COUNT_OF(measures); i++)
            figure_add(&values[first + i], (uint64_t)work_value(&work, measures[i]));
    }
}

/* Readers take functions of one name for one function. */
static const char **name_functions(const struct profile *profile)
{
    const struct function *functions = profile->functions.items;
    uint32_t count = (uint32_t)profile->functions.count;
    const char **names = alloc_array(count, sizeof *names);
    bool *is_overloaded = alloc_array(count, sizeof(bool));
    uint32_t *firsts = alloc_array(count, sizeof *firsts);
    struct bytes_map by_name = {0};

    for (uint32_t i = 0; i < count; i++) {
        firsts[i] = bytes_map_intern(&by_name, functions[i].name, strlen(functions[i].name), i);
        if (strcmp(functions[firsts[i]].full_name, functions[i].full_name) != 0)
            is_overloaded[firsts[i]] = true;
    }
    for (uint32_t i = 0; i < count; i++)
        names[i] = is_overloaded[firsts[i]] ? functions[i].full_name : functions[i].name;
    bytes_map_free(&by_name);
    free(firsts);
    free(is_overloaded);
    return names;
}

static int choose_column(struct ledger *ledger, const char *metric, struct error *error)
{
    char known[LEDGER_MOST_COLUMNS * 32] = "";

    for (size_t i = 0; i < ledger->columns.count; i++) {
        const char *name = ledger->columns.items[i].name;
        size_t used = strlen(known);

        if (strcasecmp(name, metric) == 0) {
            ledger->chosen = i;
            return 0;
        }
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", name);
    }
    return error_set(error, "this result has no metric '%s'; it has %s", metric, known);
}

static int add_wait_frames(struct ledger *ledger, struct error *error)
{
    struct selection all;

    if (selection_make(ledger->profile, &(struct filter){0}, &all, error))
        return -1;
    int status = wall_selection_make(&all, METRIC_WALL, &ledger->wall, error);
    selection_free(&all);
    ledger->profile = &ledger->wall.profile;
    return status;
}

int ledger_make(const struct profile *profile, const char *metric, struct ledger *ledger,
                struct error *error)
{
    bool has_wall = profile->thread_times.count;

    *ledger = (struct ledger){.profile = profile};
    if (has_wall && add_wait_frames(ledger, error))
        return -1;
    add_times(ledger, has_wall);
    if (profile->heaps.count)
        add_heap(ledger);
    if (is_counted(profile))
        add_work(ledger, profile);
    ledger->function_names = name_functions(ledger->profile);
    if (metric && choose_column(ledger, metric, error)) {
        ledger_free(ledger);
        return -1;
    }
    return 0;
}

void ledger_free(struct ledger *ledger)
{
    if (ledger->profile == &ledger->wall.profile)
        wall_selection_free(&ledger->wall);
    VEC_FREE(&ledger->columns);
    VEC_FREE(&ledger->rows);
    bytes_map_free(&ledger->row_of_key);
    free(ledger->function_names);
}
