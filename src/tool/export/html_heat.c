/* The page's heat maps: the CPU time that each thread and rank worked in each part of the run. */
#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/export/html_data.h"
#include "tool/render/render.h"

#include <inttypes.h>

enum { MOST_BINS = 120, SAMPLES_A_BIN = 8, MOST_ROWS = 1024 };

struct heat_row {
    uint32_t index; /* of the thread, or the rank's number */
    uint64_t total_ns;
    uint64_t *bins; /* NULL while it has no time */
};

struct heat {
    const struct selection *selection;
    uint64_t bin_ns;
    size_t bin_count;
};

/* A sample stands for the time just before it. */
static void add_sample(const struct heat *heat, struct heat_row *row, const struct sample *sample)
{
    size_t bin = sample->time_ns / heat->bin_ns;
    uint64_t left_ns = sample->weight_ns, room_ns = sample->time_ns % heat->bin_ns;

    if (!row->bins)
        row->bins = alloc_array(heat->bin_count, sizeof *row->bins);
    if (bin >= heat->bin_count) {
        bin = heat->bin_count - 1;
        room_ns = heat->bin_ns;
    }
    for (; bin > 0 && left_ns > room_ns; bin--) {
        row->bins[bin] += room_ns;
        left_ns -= room_ns;
        room_ns = heat->bin_ns;
    }
    row->bins[bin] += left_ns;
    row->total_ns += sample->weight_ns;
}

static void add_samples(const struct heat *heat, struct heat_row *rows, bool by_rank)
{
    const struct profile *profile = heat->selection->profile;

    VEC_EACH(sample, &profile->samples) {
        if (sample->thread == NONE || sample->flags & (SAMPLE_MPI | SAMPLE_SPINNING) ||
            selection_is_remainder(heat->selection, sample->stack))
            continue;
        uint32_t process = profile->threads.items[sample->thread].process;
        uint32_t row = by_rank ? profile->processes.items[process].rank : sample->thread;

        if (row != NONE)
            add_sample(heat, &rows[row], sample);
    }
}

static int by_falling_time(const void *a, const void *b)
{
    return COMPARE(((const struct heat_row *)b)->total_ns, ((const struct heat_row *)a)->total_ns);
}

static int by_index(const void *a, const void *b)
{
    return COMPARE(((const struct heat_row *)a)->index, ((const struct heat_row *)b)->index);
}

static void write_row(FILE *out, const struct heat *heat, const struct heat_row *row, bool by_rank)
{
    const struct profile *profile = heat->selection->profile;
    char *label = by_rank ? alloc_format("rank %u", row->index)
                          : alloc_format("%s %d", profile->threads.items[row->index].name,
                                         profile->threads.items[row->index].tid);

    fputs("{\"label\": ", out);
    plain_write_json(out, label);
    fputs(", \"bins\": [", out);
    for (size_t bin = 0; row->bins && bin < heat->bin_count; bin++)
        fprintf(out, "%s%" PRIu64, bin ? "," : "", row->bins[bin]);
    fputs("]}", out);
    free(label);
}

static void write_map(FILE *out, const struct heat *heat, bool by_rank)
{
    const struct profile *profile = heat->selection->profile;
    size_t count = by_rank ? profile->ranks.count : profile->threads.count;
    size_t kept = count < MOST_ROWS ? count : MOST_ROWS;
    struct heat_row *rows = alloc_array(count, sizeof *rows);

    for (uint32_t i = 0; i < count; i++)
        rows[i].index = by_rank ? profile->ranks.items[i].number : i;
    add_samples(heat, rows, by_rank);
    qsort(rows, count, sizeof *rows, by_falling_time);
    qsort(rows, kept, sizeof *rows, by_index);
    fprintf(out, "\"%s\": {\"bin_ns\": %" PRIu64 ", \"bins\": %zu, \"left_out\": %zu, \"rows\": [",
            by_rank ? "ranks" : "threads", heat->bin_ns, heat->bin_count, count - kept);
    for (size_t i = 0; i < kept; i++) {
        fputs(i ? ",\n" : "", out);
        write_row(out, heat, &rows[i], by_rank);
    }
    fputs("]}", out);
    for (size_t i = 0; i < count; i++)
        free(rows[i].bins);
    free(rows);
}

void html_write_heat(FILE *out, const struct selection *selection)
{
    const struct run *run = &selection->profile->run;
    double bins = (double)run->wall_ns / 1e9 * run->asked_hz / SAMPLES_A_BIN;
    struct heat heat = {selection, 0, bins > MOST_BINS ? MOST_BINS : bins < 1 ? 1 : (size_t)bins};

    heat.bin_ns = run->wall_ns / heat.bin_count + 1;
    fputs(",\n\"heat\": {", out);
    write_map(out, &heat, false);
    fputs(",\n", out);
    write_map(out, &heat, true);
    fputc('}', out);
}
