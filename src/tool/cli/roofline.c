/* sonde roofline */
#include "tool/cli/messages.h"
#include "tool/cli/saving.h"
#include "tool/launch/job.h"
#include "tool/launch/signals.h"
#include "tool/render/first_screen.h"
#include "tool/render/render.h"
#include "tool/result/result.h"
#include "tool/roofs/guard.h"
#include "tool/roofs/join.h"
#include "tool/roofs/replay.h"
#include "tool/roofs/roofs.h"
#include "tool/views/view.h"

#include <string.h>
#include <sys/wait.h>

struct roofline_job {
    struct record_options record;
    struct roofs_options roofs;
    bool quiet, ignores_failure, allows_writes;
    bool is_unguarded; /* so the second run was not made */
    int counted_status;
    struct replay replay;
    struct recording timed, counted;
    int wait_status; /* how sonde is to end */
    struct error error;
};

static int print_machine(const struct invocation *invocation, const struct roofs_options *options)
{
    struct profile profile = {0};
    struct selection selection = {.profile = &profile};
    struct terminal terminal = terminal_open(stdout);
    struct table table = {0};
    struct error error;
    int status = 0;

    if (roofs_add(options, &profile, &error) == 0) {
        view_roofs(&(struct view_request){.selection = &selection, .is_text = true}, &table);
        render_text(&terminal, &table);
        VEC_EACH(note, &profile.notes)
            terminal_field(&terminal, "Note", COLOUR_WARM, note->text);
    } else {
        status = command_fail(invocation, "%s", error.message);
    }
    table_free(&table);
    profile_free(&profile);
    return status;
}

static void record_counted(void *context)
{
    struct roofline_job *job = context;
    struct record_options options = job->record;

    options.counts_exactly = true;
    options.hz = RECORD_DEFAULT_HZ;
    options.output = job->timed.result.path;
    options.save.in_memory = options.save.omit_source = true;
    job->counted_status = record_run(&options, &job->counted, &job->error);
}

static int run_counted(struct roofline_job *job)
{
    if (!job->quiet)
        command_say("running it again to count its work, with its output hidden");
    if (replay_begin_second(&job->replay, &job->error))
        return STATUS_WRAPPER_FAILED;
    if (job->allows_writes)
        record_counted(job);
    else
        job->is_unguarded = !guard_run(record_counted, job);
    replay_end_second(&job->replay);
    return job->counted_status;
}

/* Why the timed run is all that there will be, or NULL. */
static const char *reason_to_stop(const struct roofline_job *job)
{
    if (job->timed.interrupted)
        return "the command was interrupted";
    if (job->timed.wait_status && !job->ignores_failure)
        return "the command failed; --ignore-failure counts it all the same";
    return job->timed.profile.threads.count ? NULL : "the command cannot be sampled";
}

static int complete_result(struct roofline_job *job)
{
    struct profile *profile = &job->timed.profile;

    join_counts(profile, &job->counted.profile);
    join_compare_runs(profile, &job->counted.profile);
    if (roofs_add(&job->roofs, profile, &job->error))
        return STATUS_WRAPPER_FAILED;
    signals_hold();
    int status = result_save(profile, job->timed.result.path, &job->error);
    signals_release();
    return status ? STATUS_WRAPPER_FAILED : 0;
}

/* Even a quiet run must not leave these unsaid. */
static void print_warnings(const struct profile *profile)
{
    VEC_EACH(note, &profile->notes)
        if (strcmp(note->kind, NOTE_DIFFERENT_WORK) == 0 ||
            strcmp(note->kind, NOTE_BUSY_MACHINE) == 0)
            command_say("%s", note->text);
}

/* The timed run is saved by now, so whatever ends this early loses none of it. */
static int follow_timed_run(struct roofline_job *job)
{
    const char *reason = reason_to_stop(job);
    int status = reason ? 0 : run_counted(job);

    job->wait_status = job->timed.wait_status;
    if (job->is_unguarded)
        reason = "this system cannot keep a second run from changing the first one's files; "
                 "--allow-writes makes it all the same";
    if (job->counted.interrupted) {
        reason = "the counted run was interrupted";
        job->wait_status = job->counted.wait_status;
    }
    if (status || (!reason && (status = complete_result(job)) != 0))
        return status;
    if (job->quiet)
        print_warnings(&job->timed.profile);
    else
        first_screen_print(stderr, &job->timed.profile, job->timed.result.path);
    if (reason)
        command_say("no roofline, only times: %s", reason);
    return 0;
}

static int run_job(const struct invocation *invocation, struct roofline_job *job)
{
    if (replay_begin_first(&job->replay, &job->error))
        return command_fail(invocation, "%s", job->error.message);
    int status = record_run(&job->record, &job->timed, &job->error);
    replay_end_first(&job->replay);
    if (status)
        command_say("%s", job->error.message);
    else if ((status = follow_timed_run(job)) != 0)
        command_say("%s\nThe timed run is saved in %s", job->error.message, job->timed.result.path);
    replay_free(&job->replay);
    recording_free(&job->timed);
    recording_free(&job->counted);
    return status ? status : signals_end_like(job->wait_status);
}

static int run(const struct invocation *invocation)
{
    bool quiet = option_value(invocation, "quiet");
    struct roofline_job job = {
        .roofs = {.measure_again = option_value(invocation, "measure"), .quiet = quiet},
        .quiet = quiet,
        .ignores_failure = option_value(invocation, "ignore-failure"),
        .allows_writes = option_value(invocation, "allow-writes"),
    };

    if (option_value(invocation, "machine"))
        return invocation->operand_count || option_value(invocation, "output")
                   ? command_usage_error(invocation,
                                         "--machine runs no program and saves no result")
                   : print_machine(invocation, &job.roofs);
    int status = saving_read_program(invocation, &job.record);
    if (status)
        return status;
    job.record.save.quiet = true;
    if (job_own_rank().size)
        return command_fail(invocation,
                            "roofline runs a program twice and measures an idle machine, which one "
                            "rank of a job cannot do; run it on one rank, or use 'sonde count'");
    return run_job(invocation, &job);
}

static const struct command_option options[] = {
    NEW_OUTPUT_OPTION,
    FREQUENCY_OPTION,
    {"ignore-failure", .help = "count the program even if its timed run fails"},
    {"allow-writes", .help = "let the second run change files, as the first one does"},
    {"measure", .help = "measure this machine again, instead of using the cache"},
    {"machine", .help = "only print this machine's limits"},
    KEEP_ARGUMENTS_OPTION,
    QUIET_OPTION,
    DEBUGINFOD_OPTION,
    {0},
};

static const struct term examples[] = {
    {"sonde roofline -- ./solver input.dat", "how far each hot loop is from its limit"},
    {"sonde roofline --machine --measure", "measure the limits afresh, and print them"},
    {0},
};

const struct command command_roofline = {
    .name = "roofline",
    .summary = "set each hot loop against this machine's limits",
    PROGRAM_COMMAND,
    .details = "The program runs twice: once to be timed, and once, with the same input, its "
               "output hidden and its changes to files undone, to have its FLOPs and bytes "
               "counted. Bytes are those that the code "
               "loads and stores, not DRAM traffic.\nAfter the timed run, " PROGRAM_ENDINGS,
    .options = options,
    .examples = examples,
    .run = run,
};
