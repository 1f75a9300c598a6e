/* sonde rocprof-sys-run and sonde rocprof-sys-sample */
#include "tool/cli/commands.h"
#include "tool/cli/help.h"
#include "tool/cli/messages.h"
#include "tool/cli/saving.h"
#include "tool/launch/job.h"
#include "tool/launch/signals.h"
#include "tool/result/secrets.h"
#include "tool/rocprof/config.h"
#include "tool/rocprof/flags.h"
#include "tool/rocprof/outputs.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)ceil(seconds * 1e9);
}

/* Sonde has one sampler, which takes the CPU-time timer's own value before the other's. */
static double sampler_value(const struct settings *settings, enum setting cputime,
                            enum setting realtime, enum setting common)
{
    bool is_realtime = setting_is_on(settings, SETTING_SAMPLING_REALTIME);
    bool is_cputime = setting_is_on(settings, SETTING_SAMPLING_CPUTIME) || !is_realtime;

    if (is_cputime && settings->of[cputime].number >= 0)
        return settings->of[cputime].number;
    return settings->of[is_realtime && settings->of[realtime].number >= 0 ? realtime : common]
        .number;
}

static bool is_quiet(const struct settings *settings)
{
    static const char *const levels[] = {"warn", "warning", "error", "critical", "off"};
    bool quiet = settings->of[SETTING_VERBOSE].number < 0;

    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
        quiet |= strcasecmp(settings->of[SETTING_LOG_LEVEL].text, levels[i]) == 0;
    return quiet && !setting_is_on(settings, SETTING_DEBUG);
}

static struct record_options options_of(const struct settings *settings)
{
    return (struct record_options){
        .traces = setting_is_on(settings, SETTING_TRACE),
        .hz =
            (uint32_t)lround(sampler_value(settings, SETTING_SAMPLING_CPUTIME_FREQ,
                                           SETTING_SAMPLING_REALTIME_FREQ, SETTING_SAMPLING_FREQ)),
        .sample_window = {nanoseconds(sampler_value(settings, SETTING_SAMPLING_CPUTIME_DELAY,
                                                    SETTING_SAMPLING_REALTIME_DELAY,
                                                    SETTING_SAMPLING_DELAY)),
                          nanoseconds(settings->of[SETTING_SAMPLING_DURATION].number)},
        .range_window = {nanoseconds(settings->of[SETTING_TRACE_DELAY].number),
                         nanoseconds(settings->of[SETTING_TRACE_DURATION].number)},
        .save.quiet = is_quiet(settings),
    };
}

static void tell_settings(const struct settings *settings)
{
    bool is_verbose =
        settings->of[SETTING_VERBOSE].number > 0 || setting_is_on(settings, SETTING_DEBUG);

    VEC_EACH(what, &settings->ignored)
        command_say("%s is not supported, and is ignored", *what);
    for (enum setting setting = 0; is_verbose && setting < SETTING_COUNT; setting++)
        if (settings->of[setting].origin != FROM_DEFAULT)
            command_say("%s=%s", setting_name(setting), settings->of[setting].text);
}

/* Returns the status to exit with, unless that is the program's. */
static int record(struct settings *settings, char **program, int *wait_status)
{
    struct secrets secrets = secrets_of_environment();
    struct naming naming = {settings, secrets_mask_words(&secrets, (const char *const *)program),
                            job_own_rank(), time(NULL)};
    struct record_options options = options_of(settings);
    const char **events = settings_split(settings, settings->of[SETTING_PAPI_EVENTS].text, " ,;\t");
    char *agreement = path_agree_on_start(&naming), *result = path_of_result(&naming);
    struct recording recording = {0};
    struct error error;
    size_t kept;

    if (!naming.rank.number)
        tell_settings(settings);
    options.command = program;
    options.output = result;
    options.events = *events ? events : NULL;
    int status =
        path_make_folders(result, &kept, &error) || outputs_check(&naming, &options, &error)
            ? STATUS_WRAPPER_FAILED
            : record_run(&options, &recording, &error);
    if (agreement && !naming.rank.number)
        unlink(agreement);
    if (status && !naming.rank.size)
        path_remove_folders(result, kept);
    if (status == 0 && outputs_write(&naming, &options, &recording, &error))
        status = STATUS_WRAPPER_FAILED;
    if (status)
        command_say("%s", error.message);
    *wait_status = recording.wait_status;
    recording_free(&recording);
    free(agreement);
    free(result);
    free(events);
    secrets_free(&secrets);
    return status;
}

static int run(const struct invocation *invocation)
{
    struct settings settings = {0};
    struct command_line line = {0};
    struct error error;
    int status = 0, wait_status = 0;

    if (invocation->command == &command_rocprof_sys_sample)
        settings_set(&settings, SETTING_USE_SAMPLING, "on", FROM_FLAG, "", &error);
    if (flags_read(invocation->operands, &settings, &line, &error)) {
        status = command_usage_error(invocation, "%s", error.message);
    } else if (line.wants_help) {
        help_print(invocation->command, stdout);
    } else if (line.wants_version) {
        printf("%s (sonde " SONDE_VERSION ")\n", invocation->command->name);
    } else if (!*line.program) {
        status = command_usage_error(invocation, "no program to run; put it after --");
    } else if (settings_read_environment(&settings, &error) || config_read(&settings, &error)) {
        status = command_fail(invocation, "%s", error.message);
    } else {
        settings_finish(&settings);
        status = record(&settings, line.program, &wait_status);
    }
    settings_free(&settings);
    return status ? status : signals_end_like(wait_status);
}

/* The usual ones, for help and completion; tool/rocprof/flags.c parses them. */
static const struct command_option options[] = {
    {"trace", 'T', .help = "write a Perfetto trace (the default)"},
    {"profile", 'P', .help = "write text and JSON profiles"},
    {"flat-profile", 'F', .help = "write profiles with one row for each name and thread"},
    {"sample", 'S', "[KIND]", .help = "add the sampling_* profiles (cputime or realtime)"},
    {"sampling-freq", 'f', "HZ", "samples a CPU second in each thread", .usual = "300"},
    {"output", 'o', "PATH [PREFIX]", "the folder", .usual = "rocprofsys-PROGRAM-output",
     .subject = SUBJECT_FOLDER},
    {"profile-format", 0, "FORMAT...", "how to write profiles",
     .choices = (const char *const[]){"text", "json", "console", NULL}},
    {"trace-file", 0, "NAME", "the trace's name", .usual = "perfetto-trace.proto"},
    {"config", 'c', "FILE...", "read ROCPROFSYS_NAME = value lines", .usual = "~/.rocprof-sys.cfg",
     .subject = SUBJECT_FILE},
    {"wait", 'w', "SECONDS", "before samples and ranges are kept", .usual = "0"},
    {"duration", 'd', "SECONDS", "for how long they are kept", .usual = "to the end"},
    {"cpu-events", 'C', "EVENT...", "count these in sonde's result (see 'sonde events')",
     .subject = SUBJECT_EVENTS},
    {"verbose", 'v', "LEVEL", .help = "-1 is quiet; 1 prints the settings"},
    {0},
};

static const struct term run_examples[] = {
    {"sonde rocprof-sys-run -- ./solver input.dat", "a trace of its ranges"},
    {"sonde rocprof-sys-run -TPS -o results -- ./solver", "a trace, profiles and samples"},
    {0},
};

static const struct term sample_examples[] = {
    {"sonde rocprof-sys-sample -P -f 1000 -- ./solver", "profiles of 1000 samples a second"},
    {0},
};

#define ROCPROF_SYS_COMMAND                                                                      \
    PROGRAM_COMMAND,                                                                             \
        .options = options, .parses_itself = true, .run = run,                                   \
        .details =                                                                               \
            "Takes the flags and ROCPROFSYS_ variables of rocprofiler-systems' command of this " \
            "name; the usual flags are below. sonde's own result is saved beside its files. "    \
            "After "                                                                             \
            "eval \"$(sonde env)\", the word 'sonde' can be left out.\n" PROGRAM_ENDINGS

const struct command command_rocprof_sys_run = {
    .name = "rocprof-sys-run",
    .summary = "record with rocprofiler-systems' flags and files",
    .examples = run_examples,
    ROCPROF_SYS_COMMAND,
};

const struct command command_rocprof_sys_sample = {
    .name = "rocprof-sys-sample",
    .summary = "record as rocprof-sys-run does, with sampling on",
    .examples = sample_examples,
    ROCPROF_SYS_COMMAND,
};
