/* sonde annotate: a function's source or machine code, with what each line cost. */
#include "common/base/plain.h"
#include "tool/annotate/print.h"
#include "tool/cli/reading.h"
#include "tool/render/heading.h"
#include "tool/render/render.h"
#include "tool/views/lookup.h"

#include <string.h>
#include <unistd.h>

static const struct command_option options[] = {
    {"disasm", 'd', NULL, "show machine code, between its source lines"},
    {"intel", 0, NULL, "the same, in Intel syntax"},
    {"all", 'a', NULL, "show whole functions, not only their hot parts"},
    {"format", 0, "FORMAT", "text (the default), json or csv"},
    {"no-inline", 0, NULL, "count inlined code as the function that holds it"},
    READING_FILTER_OPTIONS,
    {0},
};

static void print_table(const struct annotation *annotation, enum format format,
                        const struct summary *summary)
{
    struct table table = {0};

    annotation_tabulate(annotation, &table);
    render_report(stdout, format, &table, summary);
    table_free(&table);
    VEC_EACH(listing, &annotation->listings) {
        VEC_EACH(note, &listing->notes) {
            fputs("sonde: ", stderr);
            plain_write(stderr, *note);
            fputc('\n', stderr);
        }
    }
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
    int count = invocation->operand_count, format = FORMAT_TEXT;
    struct reading reading;

    if (count == 0 || (count == 1 && names_a_result(invocation->operands[0])))
        return command_usage_error(invocation, "name a function; 'sonde report' lists them");
    if (count > 2)
        return command_usage_error(invocation,
                                   "give one function; put a name with spaces in quotes");
    if (!option_choice(invocation, "format", format_names, &format))
        return STATUS_USAGE;
    int status = reading_open(invocation, count == 2 ? invocation->operands[0] : NULL, &reading);
    if (status != 0)
        return status;
    status = annotate(invocation, &reading.selection, invocation->operands[count - 1], format);
    reading_close(&reading);
    return status;
}

const struct command command_annotate = {
    .name = "annotate",
    .summary = "show a function's source or machine code with its costs",
    .operands = "[FILE] FUNCTION",
    .details = "Reads FILE, or the newest result in this folder. The source and code come from\n"
               "the result, so the program need not be here. FUNCTION may leave out its scope;\n"
               "NAME@FILE or NAME@OBJECT chooses between functions of one name.\n"
               "\n"
               "Examples:\n"
               "  sonde annotate mxv_core\n"
               "  sonde annotate run.sonde Grid::step --disasm\n"
               "  sonde annotate helper@solver.c --all --format json",
    .options = options,
    .run = run,
};
