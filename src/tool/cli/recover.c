/* sonde recover */
#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/cli/messages.h"
#include "tool/cli/saving.h"
#include "tool/launch/abandoned.h"
#include "tool/launch/leftovers.h"
#include "tool/launch/signals.h"
#include "tool/result/draft.h"
#include "tool/result/target.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const char *const state_names[] = {
    [RUN_RECORDING] = "recording", [RUN_ORPHANED] = "running",      [RUN_ABANDONED] = "abandoned",
    [RUN_EMPTY] = "empty",         [RUN_UNREADABLE] = "unreadable",
};

static void say(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    plain_write(stdout, text);
    fputs(after, stdout);
}

static int list(const struct found_runs *runs)
{
    if (runs->all.count == 0)
        say("No raw folders in ", raw_folder_place(), ".\n");
    else
        printf("%-16s  %-10s  %10s  %s\n", "Started", "State", "Size", "Folder and command");
    VEC_EACH(run, &runs->all) {
        time_t seconds = (time_t)(run->start_unix_ns / 1000000000);
        char started[32] = "-";
        struct tm parts;

        if (seconds && localtime_r(&seconds, &parts))
            strftime(started, sizeof started, "%F %R", &parts);
        printf("%-16s  %-10s  %7.2f MB  ", started, state_names[run->state],
               (double)run->bytes / 1e6);
        plain_write(stdout, run->path);
        say(*run->command ? "  " : "", run->command, "\n");
    }
    return 0;
}

static int refuse_live_run(const char *path, enum run_state state, struct error *error)
{
    return error_set(error, "'%s' is in use: %s", path,
                     state == RUN_RECORDING ? "another sonde is recording or saving it"
                                            : "its program is still running");
}

static int discard_one(const char *path, struct error *error)
{
    struct raw_folder folder;

    if (raw_folder_open(&folder, path, error))
        return -1;
    enum run_state state = run_state_of(&folder);
    int status = state == RUN_RECORDING || state == RUN_ORPHANED
                     ? refuse_live_run(path, state, error)
                     : raw_folder_remove(&folder, error);
    raw_folder_close(&folder);
    return status;
}

static int discard(const struct invocation *invocation, const struct found_runs *runs)
{
    int status = 0, tried = 0;
    struct error error;

    VEC_EACH(run, &runs->all) {
        bool is_live = run->state == RUN_RECORDING || run->state == RUN_ORPHANED;

        if (is_live && invocation->operand_count == 0)
            continue;
        tried++;
        if (discard_one(run->path, &error))
            status = command_fail(invocation, "%s", error.message);
        else
            say("Discarded ", run->path, "\n");
    }
    if (!tried)
        say("Nothing to discard in ", raw_folder_place(), ".\n");
    return status;
}

/* Where the run was to be saved or, failing that, here. No file is replaced unless -o names it. */
static struct destination choose_destination(const char *output, const struct raw_run *run)
{
    struct destination planned = {.is_fresh = true};
    struct error ignored;
    struct stat status;

    if (output)
        return destination_for(output, NULL);
    planned.path = alloc_string(run->text);
    bool is_device = stat(planned.path, &status) == 0 && !S_ISREG(status.st_mode);
    if (!is_device && destination_check(&planned, &ignored) == 0)
        return planned;
    free(planned.path);
    return destination_for(NULL, "recovered");
}

static bool is_inside(const char *path, const struct raw_folder *folder)
{
    char *copy = alloc_string(path);
    bool is_same = target_is_file(dirname(copy), folder->path);

    free(copy);
    return is_same;
}

static int save(const struct invocation *invocation, const struct raw_folder *folder,
                struct error *error)
{
    struct destination destination =
        choose_destination(option_value(invocation, "output"), folder->run);
    struct save_options options = saving_options(invocation);
    struct profile profile = {0};
    int status = is_inside(destination.path, folder)
                     ? error_set(error, "cannot write %s: it would be deleted with the raw folder",
                                 destination.path)
                     : destination_check(&destination, error);

    if (status == 0)
        status = save_folder(folder, &options, &destination, &profile, error);
    profile_free(&profile);
    free(destination.path);
    return status;
}

static int recover_folder(const struct invocation *invocation, const struct raw_folder *folder,
                          struct error *error)
{
    enum run_state state = run_state_of(folder);

    if (state == RUN_RECORDING)
        return refuse_live_run(folder->path, state, error);
    if (state == RUN_EMPTY)
        return error_set(error,
                         "nothing to recover in '%s': its program never started, or its result "
                         "was saved; --discard deletes it",
                         folder->path);
    if (state == RUN_UNREADABLE)
        return error_set(error,
                         "cannot recover '%s': its run file is damaged, or from another version "
                         "of sonde; --discard deletes it",
                         folder->path);
    if (save(invocation, folder, error))
        return -1;
    if (state == RUN_ABANDONED)
        return raw_folder_remove(folder, error);
    command_say("the program (process %d) is still running, so its raw folder is kept.\n"
                "Recover again when it has ended, for the whole run.",
                folder->run->root_pid);
    return 0;
}

static const struct found_run *newest_to_recover(const struct found_runs *runs)
{
    VEC_EACH(run, &runs->all)
        if (run->state == RUN_ABANDONED || run->state == RUN_ORPHANED)
            return run;
    return NULL;
}

/* A rank belongs in its job's result. False if the job's parts are gone, or it cannot be merged. */
static bool rejoin_job(const struct invocation *invocation, const struct found_run *run)
{
    if (!run->job_result || run->state != RUN_ABANDONED || option_value(invocation, "output"))
        return false;
    leftovers_settle(run->job_result);
    if (run_state_at(run->path) != RUN_EMPTY)
        return false;
    if (!option_value(invocation, "quiet"))
        command_say(
            "that was a rank of a job, whose parts are now merged; see 'sonde report' in %.*s",
            path_folder_length(run->job_result), run->job_result);
    return true;
}

static int recover(const struct invocation *invocation, const struct found_runs *runs)
{
    const struct found_run *run =
        invocation->operand_count ? runs->all.items : newest_to_recover(runs);
    struct raw_folder folder;
    struct error error;

    if (!run)
        return command_fail(invocation, "nothing to recover in %s; %s", raw_folder_place(),
                            runs->all.count ? "'sonde recover --list' shows what is there"
                                            : "if the run used another place, name its folder");
    if (rejoin_job(invocation, run))
        return 0;
    if (raw_folder_open(&folder, run->path, &error))
        return command_fail(invocation, "%s", error.message);
    signals_hold();
    int status = recover_folder(invocation, &folder, &error);
    signals_release();
    raw_folder_close(&folder);
    if (status)
        return command_fail(invocation, "%s", error.message);

    size_t others = found_runs_count(runs, RUN_ABANDONED) - (run->state == RUN_ABANDONED);
    if (others && !option_value(invocation, "quiet"))
        command_say("%zu more to recover; see 'sonde recover --list'", others);
    return 0;
}

static int find_runs(const char *named, struct found_runs *runs, struct error *error)
{
    struct raw_folder folder;

    if (!named) {
        found_runs_search(runs);
        return 0;
    }
    if (raw_folder_open(&folder, named, error))
        return -1;
    found_runs_add(runs, &folder);
    raw_folder_close(&folder);
    return 0;
}

static int run(const struct invocation *invocation)
{
    bool lists = option_value(invocation, "list"), discards = option_value(invocation, "discard");
    struct found_runs runs = {0};
    struct error error;

    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "recover takes one folder at most");
    if (lists + discards + (option_value(invocation, "output") != NULL) > 1)
        return command_usage_error(invocation, "give only one of --list, --discard and --output");
    if (saving_check_output(invocation))
        return STATUS_USAGE;
    if (find_runs(invocation->operands[0], &runs, &error))
        return command_fail(invocation, "%s", error.message);
    int status = lists      ? list(&runs)
                 : discards ? discard(invocation, &runs)
                            : recover(invocation, &runs);
    found_runs_free(&runs);
    return status;
}

static const struct command_option options[] = {
    OUTPUT_OPTION("where the run was to be saved, under a free name"),
    SAVE_OPTIONS,
    {"list", .help = "list the raw folders, and change nothing"},
    {"discard", .help = "delete FOLDER, or without it every abandoned one"},
    {0},
};

static const struct term examples[] = {
    {"sonde recover --list", "see what is left"},
    {"sonde recover", "save the newest"},
    {"sonde recover /tmp/sonde-raw-Xq3z9B -o rescued.sonde", "save a certain one"},
    {0},
};

const struct command command_recover = {
    .name = "recover",
    .summary = "save a run whose sonde was killed or could not save",
    .operands = "[FOLDER]",
    .subject = SUBJECT_FOLDER,
    .details = "Without FOLDER, it takes your newest raw folder in $SONDE_TMPDIR, $TMPDIR or /tmp. "
               "The folder is deleted once its result is saved, unless the program still runs.",
    .options = options,
    .examples = examples,
    .run = run,
};
