/* sonde export */
#include "tool/export/export.h"
#include "common/base/alloc.h"
#include "tool/cli/reading.h"

#include <string.h>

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
    VEC(const char *) names = {0};
    int index = -1;

    for (const struct export_format *format = export_formats; format->name; format++) {
        if (output && has_suffix(output, format->suffix))
            index = (int)names.count;
        VEC_PUSH(&names, format->name);
    }
    VEC_PUSH(&names, NULL);
    bool is_valid = option_choice(invocation, "format", names.items, &index);
    VEC_FREE(&names);
    if (is_valid && index < 0)
        command_usage_error(invocation, "no format; use 'sonde export FILE --format %s -o OUT'",
                            export_formats->name);
    return is_valid && index >= 0 ? &export_formats[index] : NULL;
}

/* NAME.sonde becomes NAME and the format's suffix, in the working folder. */
static char *default_output(const char *result, const struct export_format *format)
{
    const char *name = basename(result);
    size_t length = strlen(name) - (has_suffix(name, ".sonde") ? strlen(".sonde") : 0);

    return alloc_format("%.*s%s", (int)length, name, format->suffix);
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
    int status = reading_open(invocation, invocation->operands[0], &reading);
    if (status)
        return status;
    char *output = given ? alloc_string(given) : default_output(reading.path, format);
    struct export_source source = {.path = reading.path,
                                   .profile = &reading.profile,
                                   .metric = option_value(invocation, "metric"),
                                   .by_thread = option_value(invocation, "by-thread")};
    if (export_save(&source, format, output, &error))
        status = command_fail(invocation, "%s", error.message);
    else if (!given)
        command_fail(invocation, "wrote %s", output);
    char *caveat =
        !status && format->write == export_perfetto ? perfetto_caveat(&reading.profile) : NULL;
    if (caveat)
        command_fail(invocation, "%s", caveat);
    free(caveat);
    free(output);
    reading_close(&reading);
    return status;
}

static const struct command_option options[] = {
    {"format", 0, "FORMAT",
     "html: one page that works offline (.html)\n"
     "perfetto: a timeline for ui.perfetto.dev (.pftrace)\n"
     "pprof: every metric, for go tool pprof (.pprof)\n"
     "folded: a line a stack, for flame graphs (.folded)"},
    {"metric", 0, "NAME",
     "folded's value and pprof's default: cpu, wall,\nsamples, alloc_space, instructions, flops "
     "and more"},
    {"by-thread", 0, NULL, "start folded stacks with their rank and thread"},
    {"output", 'o', "OUT",
     "write here, replacing OUT (default: the result's name\nwith the format's suffix)"},
    {0},
};

const struct command command_export = {
    .name = "export",
    .summary = "write a result as a web page or in another tool's format",
    .operands = "[FILE]",
    .details = "FILE is the newest result in this folder unless it is given. OUT's suffix can\n"
               "stand for --format. A failed export leaves OUT as it was.\n"
               "\n"
               "Examples:\n"
               "  sonde export solver.sonde -o solver.html\n"
               "  sonde record --trace ./solver\n"
               "  sonde export solver.sonde --format perfetto -o solver.pftrace\n",
    .options = options,
    .run = run,
};
