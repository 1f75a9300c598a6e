/* sonde annotate: a function's source or machine code, with what each line cost. */
#include "tool/annotate/print.h"
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/render/heading.h"
#include "tool/render/render.h"
#include "tool/views/lookup.h"

#include <string.h>
#include <unistd.h>

static void print_table(const struct annotation *annotation, enum format format,
                        const struct summary *summary)
{
    struct table table = {0};

    annotation_tabulate(annotation, &table);
    render_report(stdout, format, &table, summary);
    table_free(&table);
    VEC_EACH(listing, &annotation->listings)
        VEC_EACH(note, &listing->notes)
            command_say("%s", *note);
}

static int annotate(const struct invocation *invocation, const struct selection *selection,
                    const char *name, enum format format)
{
    bool is_intel = option_value(invocation, "intel");
    struct annotation annotation = {
        .selection = selection,
        .is_machine_code = is_intel || option_value(invocation, "disasm"),
        .syntax = is_intel ? ISA_SYNTAX_INTEL : ISA_SYNTAX_GNU,
    };
    struct error error;
    bool *wanted = lookup_functions(selection->profile, name, &error);

    if (!wanted)
        return command_fail(invocation, "%s", error.message);
    struct summary summary = summary_of(selection);
    annotation_build(&annotation, wanted);
    if (format == FORMAT_TEXT) {
        struct terminal terminal = terminal_open(stdout);
        heading_print(&terminal, &summary);
        annotation_print(&terminal, &annotation, option_value(invocation, "all"));
        heading_print_notes(&terminal, selection->profile, SIZE_MAX);
    } else {
        print_table(&annotation, format, &summary);
    }
    annotation_free(&annotation);
    free(wanted);
    return 0;
}

static bool names_a_result(const char *operand)
{
    const char *extension = strrchr(operand, '.');

    return extension && strcmp(extension, ".sonde") == 0 && access(operand, F_OK) == 0;
}

static int run(const struct invocation *invocation)
{
    int count = invocation->operand_count,
        format = option_choice(invocation, "format", FORMAT_TEXT);
    struct reading reading;

    if (count == 0 || (count == 1 && names_a_result(invocation->operands[0])))
        return command_usage_error(invocation, "name a function; 'sonde report' lists them");
    if (count > 2)
        return command_usage_error(invocation,
                                   "give one function; put a name with spaces in quotes");
    int status = reading_open(invocation, count == 2 ? invocation->operands[0] : NULL, &reading);
    if (status != 0)
        return status;
    status = annotate(invocation, &reading.selection, invocation->operands[count - 1], format);
    reading_close(&reading);
    return status;
}

static const struct command_option options[] = {
    {"disasm", 'd', .help = "show machine code, between its source lines"},
    {"intel", .help = "show machine code, in Intel syntax"},
    {"all", 'a', .help = "show whole functions, not only their hot parts"},
    FORMAT_OPTION(format_names),
    READING_FILTER_OPTIONS,
    NO_INLINE_OPTION,
    {0},
};

static const struct term examples[] = {
    {"sonde annotate relax", "its hot source lines"},
    {"sonde annotate run.sonde relax --disasm", "its machine code"},
    {"sonde annotate relax@solver.c --all --format json", "every line, for a script"},
    {0},
};

const struct command command_annotate = {
    .name = "annotate",
    .summary = "show a function's source or machine code with its costs",
    .operands = "[FILE] FUNCTION",
    .subject = SUBJECT_RESULT_THEN_FUNCTION,
    .details = READING_NEWEST
    " The source and code come from the result, so the program need not "
    "be here. FUNCTION may leave out its scope; NAME@FILE or NAME@OBJECT chooses between "
    "functions of one name.",
    .options = options,
    .examples = examples,
    .run = run,
};
