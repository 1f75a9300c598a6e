#include "tool/render/job.h"

#include "common/base/alloc.h"
#include "tool/render/number.h"
#include "tool/render/render.h"
#include "tool/render/words.h"
#include "tool/views/lateness.h"
#include "tool/views/lookup.h"
#include "tool/views/view.h"
#include "tool/views/wall_split.h"

#include <string.h>

enum { MOST_RANGES = 8, LONGEST_LIBRARY = 32, LONGEST_NAME = 120 };
enum { NOTABLE_QUEUED_PERCENT = 20, NOTABLE_QUEUED_NS = 50000000 };

struct job_text {
    const struct terminal *terminal;
    const struct selection *selection;
    struct balance balance;
    size_t hosts;
};

static void say(const struct terminal *terminal, const char *label, enum colour colour, char *text)
{
    terminal_field(terminal, label, colour, text);
    free(text);
}

static void print_size(const struct job_text *job)
{
    const struct selection *selection = job->selection;
    const char *library = selection->profile->job.library;
    uint32_t chosen = selection_count_ranks(selection);
    char *text = NULL;

    if (chosen < selection->rank_count)
        words_append(&text, "%s of ", number_count(chosen).text);
    words_append(&text, "%s rank%s", number_count(selection->rank_count).text,
                 selection->rank_count == 1 ? "" : "s");
    if (job->hosts > 1)
        words_append(&text, " on %s hosts", number_count(job->hosts).text);
    if (library && *library)
        words_append(&text, " of %.*s", LONGEST_LIBRARY, library);
    if (job->balance.run_ns)
        words_append(&text, "; %s from Init to Finalize",
                     number_duration(job->balance.run_ns).text);
    say(job->terminal, "MPI", COLOUR_FAINT, text);
}

static void print_split(const struct job_text *job)
{
    const struct balance *balance = &job->balance;
    struct efficiencies of = balance_efficiencies(balance);
    uint64_t rest_ns = balance->run_ns - balance->mean_useful_ns;

    say(job->terminal, "", COLOUR_FAINT,
        alloc_format("the mean rank computes for %s (%.0f%%) and is in MPI for %s (%.0f%%)",
                     number_duration(balance->mean_useful_ns).text, 100 * of.parallel,
                     number_duration(rest_ns).text, 100 - 100 * of.parallel));
    say(job->terminal, "", COLOUR_FAINT,
        alloc_format("load balance %.2f x communication efficiency %.2f = efficiency %.2f",
                     of.load_balance, of.communication, of.parallel));
}

static char *name_rank(const struct job_text *job, uint32_t place)
{
    const struct rank *rank = job->balance.list.ranks.items[place];

    return job->hosts > 1 ? alloc_format("rank %u on %s", rank->number, rank->host)
                          : alloc_format("rank %u", rank->number);
}

static void append_function(char **text, const struct job_text *job, const char *before,
                            uint32_t function)
{
    if (function != NONE)
        words_append(text, "%s%.*s", before, LONGEST_NAME,
                     job->selection->profile->functions.items[function].name);
}

static void print_waiting(const struct job_text *job)
{
    const struct profile *profile = job->selection->profile;
    struct longest_wait wait =
        lateness_longest_wait(job->selection, &job->balance, job->balance.idlest);

    if (!wait.call || job->balance.list.ranks.items[job->balance.idlest]->state != RANK_FINISHED)
        return;
    char *text = name_rank(job, job->balance.idlest);
    words_append(&text, " waits %s in %s", number_duration(wait.wall_ns).text, wait.call);
    append_function(&text, job, ", called by ", wait.place.function);
    if (wait.place.file != NONE && wait.place.line)
        words_append(&text, " (%s:%u)", path_base(profile->files.items[wait.place.file].path),
                     wait.place.line);
    say(job->terminal, "Waiting", COLOUR_WARM, text);
}

/* A rank that has lost its CPU holds up the others, which then looks like slow communication. */
static void print_queueing(const struct job_text *job)
{
    struct wall_split split = wall_split_of(job->selection);
    double percent = cell_percent(split.sum.ns[WALL_QUEUED], wall_runnable_ns(&split.sum)).real;

    if (split.sum.ns[WALL_QUEUED] >= NOTABLE_QUEUED_NS && percent >= NOTABLE_QUEUED_PERCENT)
        say(job->terminal, "Sharing", COLOUR_WARM,
            alloc_format("the ranks waited for a CPU for %.0f%% of the time that they could run, "
                         "which lengthens these times and the waits in MPI",
                         percent));
    wall_split_free(&split);
}

static void print_lateness(const struct job_text *job)
{
    struct lateness late = lateness_of(job->selection, &job->balance);

    if (late.cause == LATE_COMPUTING || late.cause == LATE_OFF_CPU)
        print_waiting(job);
    if (late.shares_cpus)
        say(job->terminal, "Sharing", COLOUR_FAINT,
            alloc_format("%u ranks take turns on fewer CPUs, which lengthens these times%s",
                         late.host_ranks,
                         late.cause == LATE_CROWDED ? "; by CPU time no rank is late" : ""));
    else
        print_queueing(job);
}

void job_print(const struct terminal *terminal, const struct selection *selection)
{
    struct job_text job = {terminal, selection, balance_of(selection),
                           rank_list_count_hosts(selection)};

    print_size(&job);
    if (job.balance.run_ns) {
        print_split(&job);
        print_lateness(&job);
    }
    balance_free(&job.balance);
}

/* Init and Finalize are no part of the split above the table. What would read 0.000 is left out. */
static void keep_longest(struct table *table, size_t ranks, size_t most)
{
    size_t name = table_find_column(table, "call"), wall = table->sort_column, kept = 0;

    for (size_t row = 0; row < table->rows.count; row++) {
        union cell *cells = table_cells(table, row);

        if (balance_counts_call(&(struct mpi_call){.name = cells[name].text}) &&
            cells[wall].whole >= 500000 * (int64_t)ranks)
            kept++;
        else
            cells[wall] = CELL_ABSENT;
    }
    table_arrange(table, most);
    table->rows.count = kept < most ? kept : most;
}

void job_print_calls(const struct terminal *terminal, const struct selection *selection,
                     size_t most)
{
    struct table table = {0};

    view_mpi(&(struct view_request){.selection = selection, .is_text = true}, &table);
    keep_longest(&table, selection_count_ranks(selection), most);
    VEC_EACH(column, &table.columns)
        if (column->is_spare && column_is_measure(column))
            column->title = NULL;
    if (table.rows.count) {
        render_text(terminal, &table);
        fputc('\n', terminal->out);
    }
    table_free(&table);
}

/* Such as "ranks 1, 4-7"; NULL if there is none. */
static char *list_ranks(const bool *listed, uint32_t count)
{
    char *ranges = NULL;
    uint32_t all = 0, named = 0, shown = 0;

    for (uint32_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && listed[end];)
            end++;
        all += end - first;
        if (end == first || shown++ >= MOST_RANGES)
            continue;
        named = all;
        words_append(&ranges, "%s%u", ranges ? ", " : "", first);
        if (end - first > 1)
            words_append(&ranges, "-%u", end - 1);
    }
    if (named < all)
        words_append(&ranges, " and %s more", number_count(all - named).text);
    char *text = all ? alloc_format("rank%s %s", all > 1 ? "s" : "", ranges) : NULL;
    free(ranges);
    return text;
}

/* A rank without samples has no figure that its untimed calls could spoil. */
static void unlist_unsampled(const struct selection *selection, bool *listed)
{
    const struct profile *profile = selection->profile;
    bool *sampled = alloc_array(selection->rank_count, sizeof *sampled);

    VEC_EACH(sample, &profile->samples) {
        if (sample->thread == NONE || sample->flags & SAMPLE_DERIVED)
            continue;
        uint32_t rank =
            profile->processes.items[profile->threads.items[sample->thread].process].rank;
        if (rank != NONE)
            sampled[profile->ranks.items[rank].number] = true;
    }
    for (uint32_t number = 0; number < selection->rank_count; number++)
        listed[number] &= sampled[number];
    free(sampled);
}

void job_print_gaps(const struct terminal *terminal, const struct selection *selection)
{
    static const struct {
        enum rank_state state;
        const char *label, *what;
    } gaps[] = {
        {RANK_MISSING, "Missing", "left no data; all figures are of the other ranks"},
        {RANK_ENDED_EARLY, "Cut off", "ended before MPI_Finalize"},
        {RANK_UNMEASURED, "Untimed",
         "gave samples but no MPI calls; spinning counts as work there"},
    };

    for (size_t i = 0; selection->rank_count && i < COUNT_OF(gaps); i++) {
        bool *listed = rank_numbers_in_state(selection, gaps[i].state);

        if (gaps[i].state == RANK_UNMEASURED)
            unlist_unsampled(selection, listed);
        char *text = list_ranks(listed, selection->rank_count);

        if (text) {
            words_append(&text, " %s", gaps[i].what);
            say(terminal, gaps[i].label, COLOUR_WARM, text);
        }
        free(listed);
    }
}
