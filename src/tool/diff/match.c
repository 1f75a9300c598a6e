/* Matches functions and regions by name, and sums each side's amounts. */
#include "common/base/alloc.h"
#include "tool/diff/changes.h"
#include "tool/result/region_totals.h"
#include "tool/views/tally.h"

#include <math.h>
#include <string.h>

/* Time that was read from a clock is taken to be as certain as samples at the kernel's tick. */
static const double TICK_NS = 4e6;

struct matcher {
    const struct diff_input *input;
    struct changes changes;
    struct bytes_map rows;
    struct bytes_map object_names[SIDES], builds[SIDES];
};

static const char *metric_of(const struct profile *profile)
{
    if (is_counted(profile))
        return "exact counts";
    return profile_is_perturbed(profile) ? "times perturbed by exact counting" : "sampled time";
}

int changes_check(const struct profile *a, const struct profile *b, struct error *error)
{
    if (strcmp(metric_of(a), metric_of(b)) == 0)
        return 0;
    return error_set(error,
                     "the results have different metrics: A holds %s and B holds %s; make both "
                     "in the same way, with 'sonde record' or with 'sonde count'",
                     metric_of(a), metric_of(b));
}

/* Frees the key. */
static uint32_t row_of(struct matcher *matcher, char *key, const char *name)
{
    uint32_t fresh = (uint32_t)matcher->changes.rows.count;
    uint32_t row = bytes_map_intern(&matcher->rows, key, strlen(key), fresh);

    if (row == fresh)
        VEC_PUSH(&matcher->changes.rows, (struct change){.name = name});
    free(key);
    return row;
}

static bool is_on_both_sides(const struct bytes_map sets[SIDES], const char *text)
{
    return *text && bytes_map_find(&sets[SIDE_A], text, strlen(text)) != NONE &&
           bytes_map_find(&sets[SIDE_B], text, strlen(text)) != NONE;
}

/* An object that only one side has may have been renamed, so its functions match by name alone.
 * Code without a name is known by its offset, which means something only within one build. */
static uint32_t function_row(struct matcher *matcher, const struct function *function,
                             const struct object *object)
{
    const char *place = is_on_both_sides(matcher->object_names, object->name) ? object->name : "";
    const char *offset = strrchr(function->name, '+');

    if (function->kind != FUNCTION_UNNAMED || !offset)
        return row_of(matcher, alloc_format("%s/%s", place, function->full_name),
                      function->full_name);
    if (is_on_both_sides(matcher->builds, object->build_id))
        return row_of(matcher, alloc_format("%s/%s", object->build_id, offset), function->name);
    return row_of(matcher, alloc_format("%s/", place), "[unnamed code]");
}

static uint32_t row_of_frame(const struct selection *selection, struct placed_frame placed,
                             void *rows)
{
    return ((const uint32_t *)rows)[selection->profile->frames.items[placed.frame].function];
}

static void add_times(struct change *changes, enum side side, const struct selection *run,
                      uint32_t *rows)
{
    struct tallies tallies = tally_frames(run, row_of_frame, rows);

    for (size_t row = 0; row < tallies.by_key.count; row++) {
        changes[row].self[side] += (int64_t)tallies.by_key.items[row].self.ns;
        changes[row].total[side] += (int64_t)tallies.by_key.items[row].total.ns;
    }
    VEC_FREE(&tallies.by_key);
    VEC_EACH(sample, &run->profile->samples) {
        double weight = (double)sample->weight_ns;

        if (selection_holds(run, sample))
            changes[rows[selection_leaf(run, sample->stack)]].variance[side] +=
                weight * (sample->flags & SAMPLE_DERIVED ? fmin(weight, TICK_NS) : weight);
    }
}

static void add_counts(struct matcher *matcher, enum side side, const struct selection *run,
                       const uint32_t *rows)
{
    struct line_tallies lines = tally_lines(run);

    for (size_t key = 0; key < lines.lines.count; key++)
        matcher->changes.rows.items[rows[lines.lines.items[key].function]].self[side] +=
            work_value(line_work(&lines, key), matcher->input->measure);
    line_tallies_free(&lines);
}

static void add_functions(struct matcher *matcher, enum side side, const struct selection *run)
{
    const struct profile *profile = run->profile;
    uint32_t *rows = alloc_array(profile->functions.count, sizeof *rows);

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        const struct object *object = &profile->objects.items[function->object];

        rows[i] = function_row(matcher, function, object);
        if (object->state != OBJECT_NO_FILE)
            matcher->changes.rows.items[rows[i]].object[side] = object->name;
    }
    if (matcher->changes.is_exact)
        add_counts(matcher, side, run, rows);
    else
        add_times(matcher->changes.rows.items, side, run, rows);
    free(rows);
}

static uint32_t region_row(struct matcher *matcher, uint32_t parent, const char *name)
{
    uint32_t row = row_of(matcher, alloc_format("%u/%s", parent, name), name);
    struct change *changes = matcher->changes.rows.items;
    size_t depth = 0;

    while (parent != NONE && changes[parent].path[depth])
        depth++;
    const char **path = arena_alloc(&matcher->changes.text, (depth + 2) * sizeof *path);
    for (size_t i = 0; i < depth; i++)
        path[i] = changes[parent].path[i];
    path[depth] = name;
    changes[row].path = path;
    return row;
}

static bool holds(const void *selection, const struct sample *sample)
{
    return selection_holds(selection, sample);
}

static void add_regions(struct matcher *matcher, enum side side, const struct selection *run)
{
    const struct profile *profile = run->profile;
    struct region_total *totals =
        region_totals(profile, &(struct region_choice){run->threads, holds, run});
    uint32_t *rows = alloc_array(profile->region_paths.count, sizeof *rows);

    for (size_t i = 0; i < profile->region_paths.count; i++) {
        const struct region_path *path = &profile->region_paths.items[i];
        const struct region_timer *sum = &totals[i].sum;

        rows[i] = region_row(matcher, path->parent == NONE ? NONE : rows[path->parent], path->name);
        if (run->regions && !run->regions[i + 1])
            continue;
        struct change *change = &matcher->changes.rows.items[rows[i]];
        change->self[side] += (int64_t)(matcher->changes.is_exact ? sum->calls : sum->self_ns);
        change->total[side] += (int64_t)sum->total_ns;
        change->calls[side] += (int64_t)sum->calls;
        change->variance[side] += totals[i].scatter;
    }
    free(rows);
    free(totals);
}

static void list_objects(struct matcher *matcher, enum side side, const struct profile *profile)
{
    VEC_EACH(object, &profile->objects) {
        bytes_map_intern(&matcher->object_names[side], object->name, strlen(object->name), 0);
        if (*object->build_id)
            bytes_map_intern(&matcher->builds[side], object->build_id, strlen(object->build_id), 0);
    }
}

static void drop_empty_rows(struct changes *changes)
{
    size_t kept = 0;

    VEC_EACH(row, &changes->rows)
        if (row->self[SIDE_A] || row->self[SIDE_B] || row->total[SIDE_A] || row->total[SIDE_B])
            changes->rows.items[kept++] = *row;
    changes->rows.count = kept;
}

static void add_pair(struct matcher *matcher, size_t run)
{
    struct changes *changes = &matcher->changes;
    size_t known = changes->rows.count;
    int64_t *before = alloc_array(known, sizeof *before);

    for (size_t i = 0; i < known; i++)
        before[i] = change_amount(&changes->rows.items[i]);
    for (enum side side = 0; side < SIDES; side++)
        (changes->is_of_regions ? add_regions : add_functions)(matcher, side,
                                                               &matcher->input->runs[side][run]);
    for (size_t i = 0; i < changes->rows.count; i++) {
        struct change *row = &changes->rows.items[i];

        row->squared_changes += pow((double)(change_amount(row) - (i < known ? before[i] : 0)), 2);
    }
    free(before);
}

static struct changes match(const struct diff_input *input, bool is_of_regions)
{
    struct matcher matcher = {
        .input = input,
        .changes = {.is_exact = is_counted(input->runs[SIDE_A]->profile),
                    .is_of_regions = is_of_regions,
                    .run_count = input->run_count,
                    .drift = input->drift},
    };

    for (enum side side = 0; side < SIDES; side++)
        for (size_t run = 0; run < input->run_count; run++)
            list_objects(&matcher, side, input->runs[side][run].profile);
    for (size_t run = 0; run < input->run_count; run++)
        add_pair(&matcher, run);
    for (enum side side = 0; side < SIDES; side++) {
        bytes_map_free(&matcher.object_names[side]);
        bytes_map_free(&matcher.builds[side]);
    }
    bytes_map_free(&matcher.rows);
    drop_empty_rows(&matcher.changes);
    changes_judge(&matcher.changes);
    return matcher.changes;
}

struct changes changes_by_function(const struct diff_input *input)
{
    return match(input, false);
}

struct changes changes_by_region(const struct diff_input *input)
{
    return match(input, true);
}

void changes_free(struct changes *changes)
{
    VEC_FREE(&changes->rows);
    arena_free(&changes->text);
}
