/* sonde export */
#include "tool/export/export.h"
#include "common/base/alloc.h"
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/result/sharing.h"

#include <string.h>
#include <unistd.h>

static bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), size = strlen(suffix);

    return length >= size && strcasecmp(text + length - size, suffix) == 0;
}

/* The one that is named, or else the one that the output's suffix implies. NULL after a usage
 * error. */
static const struct export_format *choose_format(const struct invocation *invocation,
                                                 const char *output)
{
    int index = -1;

    for (int i = 0; output && export_formats[i].name; i++)
        if (has_suffix(output, export_formats[i].suffix))
            index = i;
    index = option_choice(invocation, "format", index);
    if (index >= 0)
        return &export_formats[index];
    command_usage_error(invocation, "no format; use 'sonde export FILE --format html -o OUT'");
    return NULL;
}

/* NAME.sonde becomes NAME and the format's suffix, in the working folder. */
static char *default_output(const char *result, const struct export_format *format)
{
    const char *name = basename(result);
    size_t length = strlen(name) - (has_suffix(name, ".sonde") ? strlen(".sonde") : 0);

    return alloc_format("%.*s%s", (int)length, name, format->suffix);
}

static int write_to(const char *output, const struct export_source *source,
                    const struct export_format *format, struct error *error)
{
    if (strcmp(output, "-") != 0)
        return export_save(source, format, output, error);
    if (format->write != export_folded && isatty(STDOUT_FILENO))
        return error_set(error, "cannot write %s to a terminal; name a file with -o", format->name);
    target_restrict(STDOUT_FILENO, &source->profile->audience);
    return format->write(source, stdout, error);
}

static int run(const struct invocation *invocation)
{
    const char *given = option_value(invocation, "output");
    struct reading reading;
    struct error error;

    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "one result at a time; name the output with -o");
    const struct export_format *format = choose_format(invocation, given);
    if (!format)
        return STATUS_USAGE;
    if (option_value(invocation, "metric") && format->write != export_pprof &&
        format->write != export_folded)
        return command_usage_error(invocation, "--metric is for pprof and folded");
    if (option_value(invocation, "by-thread") && format->write != export_folded)
        return command_usage_error(invocation, "--by-thread is for folded");
    if (reading_check_output(invocation))
        return STATUS_FAILED;
    int status = reading_open(invocation, invocation->operands[0], &reading);
    if (status)
        return status;
    sharing_prepare_export(&reading.profile);
    char *output = given ? alloc_string(given) : default_output(reading.path, format);
    struct export_source source = {.path = reading.path,
                                   .profile = &reading.profile,
                                   .metric = option_value(invocation, "metric"),
                                   .by_thread = option_value(invocation, "by-thread")};
    if (write_to(output, &source, format, &error))
        status = command_fail(invocation, "%s", error.message);
    else if (!given)
        command_say("wrote %s", output);
    char *caveat =
        !status && format->write == export_perfetto ? perfetto_caveat(&reading.profile) : NULL;
    if (caveat)
        command_say("%s", caveat);
    free(caveat);
    free(output);
    reading_close(&reading);
    return status;
}

static const char *const formats[] = {
#define FORMAT(name, suffix, meaning) #name,
#include "tool/export/formats.def"
#undef FORMAT
    NULL,
};
static const char *const format_meanings[] = {
#define FORMAT(name, suffix, meaning) meaning " (" suffix ")",
#include "tool/export/formats.def"
#undef FORMAT
};

static const struct command_option options[] = {
    {"format", 0, "FORMAT", "what to write", .usual = "as OUT's suffix says", .choices = formats,
     .meanings = format_meanings},
    {"output", 'o', "OUT", "write here, replacing an earlier export; - is standard output",
     .usual = "the result's name with the format's suffix", .subject = SUBJECT_FILE},
    {"metric", 0, "METRIC",
     .help = "folded's value and pprof's default: cpu, wall, samples, alloc_space, instructions, "
             "flops and more"},
    {"by-thread", .help = "start folded stacks with their rank and thread"},
    {0},
};

static const struct term examples[] = {
    {"sonde export --format html", "a page for the newest result"},
    {"sonde export run.sonde -o run.pftrace", "a timeline, fullest after 'sonde record --trace'"},
    {"sonde export run.sonde --format folded -o - | grep relax", "the stacks of one function"},
    {0},
};

const struct command command_export = {
    .name = "export",
    .summary = "write a result as a web page or for another tool",
    .operands = "[FILE]",
    .subject = SUBJECT_RESULT,
    .details = READING_NEWEST " A failed export leaves OUT as it was.",
    .options = options,
    .examples = examples,
    .run = run,
};
