#include "tool/result/validate.h"

#include "tool/result/schema.h"

/* Far past what a recording makes; they bound the work that a wrong file can cause. */
enum { DEEPEST_STACK = 1 << 14, SPARE_FRAMES = 1 << 22, MEAN_FRAMES = 64 };

static int check_column(const struct profile *profile, const struct stored_table *table,
                        const struct stored_column *column, struct error *error)
{
    if (column->kind != STORED_INDEX && column->kind != STORED_CHOICE)
        return 0;
    struct records records = stored_records(table, profile);
    int64_t least = column->optional ? -1 : 0;
    int64_t most = column->kind == STORED_CHOICE
                       ? (int64_t)column->most
                       : (int64_t)records_at(profile, column->other).count - 1;

    for (size_t i = 0; i < records.count; i++) {
        int64_t value = column_get(column, records.items + i * table->record_size);
        if (value < least || value > most)
            return error_set(error, "the %s of record %zu in %s is out of range", column->name, i,
                             table->name);
    }
    return 0;
}

/* A run of records has one owner, so the runs together are no longer than their vector. */
static bool fits(uint32_t first, uint32_t count, size_t available, uint64_t *owned)
{
    *owned += count;
    return (uint64_t)first + count <= available && *owned <= available;
}

static int check_locations(const struct profile *profile, struct error *error)
{
    uint64_t owned = 0;

    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        if (location->frame_count == 0 ||
            !fits(location->first_frame, location->frame_count, profile->frames.count, &owned))
            return error_set(error, "the frames of location %zu are out of range", i);
    }
    return 0;
}

static int check_code(const struct profile *profile, struct error *error)
{
    uint64_t owned = 0;

    for (size_t i = 0; i < profile->code.count; i++) {
        const struct code *code = &profile->code.items[i];
        if (code->size > UINT64_MAX - code->address || (code->size && !code->bytes) ||
            !fits(code->first_line, code->line_count, profile->code_lines.count, &owned))
            return error_set(error, "stretch %zu of machine code is out of range", i);
        for (uint32_t k = 1; k < code->line_count; k++) {
            const struct code_line *line = &profile->code_lines.items[code->first_line + k];
            if (line->address < line[-1].address)
                return error_set(error, "the lines of stretch %zu of code are out of order", i);
        }
    }
    return 0;
}

static int check_stacks(const struct profile *profile, struct error *error)
{
    uint32_t *depths = alloc_array(profile->stacks.count, sizeof *depths);
    uint64_t frames = 0;
    int status = 0;

    for (size_t i = 0; i < profile->stacks.count && status == 0; i++) {
        const struct stack *stack = &profile->stacks.items[i];

        frames += profile->locations.items[stack->location].frame_count;
        if (stack->parent != NONE && stack->parent >= i)
            status = error_set(error, "stack %zu comes before its caller", i);
        else
            depths[i] = stack->parent == NONE ? 1 : depths[stack->parent] + 1;
        if (depths[i] > DEEPEST_STACK)
            status = error_set(error, "stack %zu is more than %d calls deep", i, DEEPEST_STACK);
    }
    free(depths);
    if (status == 0 && frames > SPARE_FRAMES + MEAN_FRAMES * profile->stacks.count)
        return error_set(error, "its stacks hold more inlined calls than a program can");
    return status;
}

static int check_regions(const struct profile *profile, struct error *error)
{
    for (size_t i = 0; i < profile->region_paths.count; i++) {
        uint32_t parent = profile->region_paths.items[i].parent;
        if (parent != NONE && parent >= i)
            return error_set(error, "region %zu comes before the one around it", i);
    }
    return 0;
}

static int check_ranks(const struct profile *profile, struct error *error)
{
    bool is_valid = profile->job.size <= MOST_RANKS;

    VEC_EACH(rank, &profile->ranks)
        is_valid &= rank->number < MOST_RANKS;
    return is_valid ? 0 : error_set(error, "the job has more than %d ranks", MOST_RANKS);
}

static bool is_remainder(const struct profile *profile, uint32_t stack)
{
    const struct location *leaf = &profile->locations.items[profile->stacks.items[stack].location];
    uint32_t function = profile->frames.items[leaf->first_frame].function;

    return profile->functions.items[function].kind == FUNCTION_REMAINDER;
}

static int check_samples(const struct profile *profile, struct error *error)
{
    uint64_t room_ns = INT64_MAX;

    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        if (sample->weight_ns > room_ns)
            return error_set(error, "the weight of sample %zu is out of range", i);
        room_ns -= sample->weight_ns;
        if (sample->region > profile->region_paths.count)
            return error_set(error, "the region of sample %zu is out of range", i);
        if (sample->thread == NONE && !is_remainder(profile, sample->stack))
            return error_set(error, "sample %zu has no thread", i);
    }
    return 0;
}

int profile_validate(const struct profile *profile, struct error *error)
{
    for (const struct stored_table *table = profile_tables; table->name; table++) {
        for (const struct stored_column *column = table->columns; column->name; column++) {
            if (check_column(profile, table, column, error) < 0)
                return -1;
        }
    }
    if (check_locations(profile, error) < 0 || check_code(profile, error) < 0 ||
        check_stacks(profile, error) < 0 || check_regions(profile, error) < 0 ||
        check_ranks(profile, error) < 0)
        return -1;
    return check_samples(profile, error);
}
