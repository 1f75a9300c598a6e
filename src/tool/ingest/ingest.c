#include "tool/ingest/ingest.h"

#include "tool/ingest/commands.h"
#include "tool/ingest/kept.h"
#include "tool/ingest/spinning.h"
#include "tool/ingest/state.h"

#include <string.h>
#include <sys/wait.h>

/* In the order in which they began. */
static void read_images(struct ingest *ingest, struct stream_index *index)
{
    for (uint32_t i = 0; i < index->streams.count; i++)
        ingest_image(ingest, index, i);
    /* Damage that no stream shows has taken a whole one. */
    if (index->is_damaged && !ingest->damaged_streams)
        ingest->damaged_streams = 1;
}

static void describe_run(struct profile *profile, const struct raw_run *raw)
{
    struct run *run = &profile->run;
    const char *end = raw->text + raw->text_size;
    int index = 0;

    /* The result's path and the working folder come first. */
    for (const char *word = raw->text; word < end; word += strlen(word) + 1)
        if (index++ >= 2)
            VEC_PUSH(&run->arguments, arena_string(&profile->text, word));
    run->host = arena_copy(&profile->text, raw->host, strnlen(raw->host, sizeof raw->host));
    run->sonde_version = SONDE_VERSION;
    run->start_unix_ns = raw->start_unix_ns;
    run->start_clock_ns = raw->start_ns;
    run->cpus = raw->cpus;
    run->host_cpus = raw->host_cpus;
    run->is_traced = raw->traces;
    run->asked_hz = raw->asked_hz;
    VEC_EACH(thread, &profile->threads)
        run->triggers |= thread->triggers;
    if (raw->finished) {
        run->wall_ns = less(raw->end_ns, raw->start_ns);
        run->ending = WIFSIGNALED(raw->wait_status) ? ENDING_SIGNALLED : ENDING_EXITED;
        run->ending_code = WIFSIGNALED(raw->wait_status) ? WTERMSIG(raw->wait_status)
                                                         : WEXITSTATUS(raw->wait_status);
        return;
    }
    VEC_EACH(process, &profile->processes)
        run->wall_ns = process->end_ns > run->wall_ns ? process->end_ns : run->wall_ns;
}

static void on_symbols_progress(void *context, size_t done, size_t total)
{
    const struct ingest_options *options = context;

    if (options->progress && total)
        options->progress(options->context, "reading symbols", (double)done / (double)total);
}

void ingest_run(int file, const struct raw_run *run, const struct ingest_options *options,
                struct profile *profile)
{
    struct ingest ingest = {.profile = profile,
                            .options = options,
                            .run = run,
                            .stacks = {.profile = profile},
                            .regions = {.profile = profile}};
    struct stream_index index;

    counts_begin(&ingest);
    stream_index_make(&index, file, run);
    read_images(&ingest, &index);
    stream_index_free(&index);
    kept_match_objects(&ingest, options->held_files);
    kept_match_objects(&ingest, options->copied_files);
    describe_run(profile, run);
    commands_settle(profile, run->keeps_arguments);
    ingest_weigh(&ingest);
    waits_split_cpu_time(&ingest);
    openmp_claim_sleep(&ingest);
    ingest_settle_accounts(&ingest);
    mpi_end(&ingest);
    heap_end(&ingest);
    ingest_place_ranks(&ingest);
    ingest_add_notes(&ingest);
    regions_add_notes(&ingest.regions);
    counts_end(&ingest);
    symbols_resolve(profile, ingest.stacks.origins.items,
                    &(struct symbols_options){.store_source = options->store_source,
                                              .use_debuginfod = options->use_debuginfod,
                                              .kept_sources = options->copied_files,
                                              .is_part = run->rank.size != 0,
                                              .variables = ingest.waits.variables.items,
                                              .variable_count = ingest.waits.variables.count,
                                              .progress = on_symbols_progress,
                                              .context = (void *)options});
    waits_end(&ingest);
    openmp_end(&ingest);
    mpi_place_calls(&ingest);
    spinning_mark(&ingest.stacks);
    if (run->counts_exactly)
        ingest_total_executions(&ingest);
    executions_free(&ingest.executions);
    stacks_free(&ingest.stacks);
    regions_free(&ingest.regions);
    VEC_FREE(&ingest.images);
    VEC_FREE(&ingest.threads);
}
