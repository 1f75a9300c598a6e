/* sonde doctor */
#include "common/base/alloc.h"
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/doctor/probe.h"

#include <signal.h>
#include <stdlib.h>

enum { CHECK, STATUS, DETAIL, REMEDY };

static const struct column columns[] = {
    [CHECK] = {.key = "check", .source = SOURCE_EXACT},
    [STATUS] = {.key = "status", .source = SOURCE_EXACT},
    [DETAIL] = {.key = "detail", .source = SOURCE_EXACT},
    [REMEDY] = {.key = "remedy", .source = SOURCE_EXACT},
};

static const struct {
    const char *title;
    void (*run)(struct diagnosis *diagnosis);
} probes[] = {
#define PROBE(name, title) {title, probe_##name},
#include "tool/doctor/probes.def"
#undef PROBE
};

static const struct {
    const char *name;
    enum colour colour;
    const char *verdict;
} healths[] = {
    [HEALTH_OK] = {"ok", COLOUR_NONE, "Everything works."},
    [HEALTH_LIMITED] = {"limited", COLOUR_WARM, "sonde works here, with the limits above."},
    [HEALTH_FAILED] = {"failed", COLOUR_HOT, "sonde cannot record here; see what failed above."},
};

static void print_text(const struct diagnosis *diagnoses, enum health worst)
{
    struct terminal terminal = terminal_open(stdout);

    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        const struct diagnosis *diagnosis = &diagnoses[i];
        char *text = alloc_format("%s: %s", probes[i].title, diagnosis->detail);

        terminal_field(&terminal, healths[diagnosis->health].name,
                       healths[diagnosis->health].colour, text);
        free(text);
        if (diagnosis->remedy)
            terminal_field(&terminal, " remedy", COLOUR_STRONG, diagnosis->remedy);
    }
    printf("\n%s\n", healths[worst].verdict);
}

static void print_table(const struct diagnosis *diagnoses, enum health worst, enum format format)
{
    struct json_figure summary[] = {{"version", COLUMN_TEXT, cell_text(SONDE_VERSION)},
                                    {"status", COLUMN_TEXT, cell_text(healths[worst].name)},
                                    {0}};
    struct table table = {.view = "doctor"};

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        union cell *row = table_add_row(&table, NONE);

        row[CHECK] = cell_text(probes[i].title);
        row[STATUS] = cell_text(healths[diagnoses[i].health].name);
        row[DETAIL] = cell_text(diagnoses[i].detail);
        row[REMEDY] = cell_text(diagnoses[i].remedy);
    }
    if (format == FORMAT_JSON)
        render_json_figures(stdout, &table, summary);
    else
        render_csv(stdout, &table);
    table_free(&table);
}

static int run(const struct invocation *invocation)
{
    struct diagnosis diagnoses[COUNT_OF(probes)] = {0};
    enum health worst = HEALTH_OK;
    enum format format = (enum format)option_choice(invocation, "format", FORMAT_TEXT);

    if (invocation->operand_count)
        return command_usage_error(invocation, "unexpected argument '%s'", invocation->operands[0]);
    signal(SIGCHLD, SIG_DFL); /* probes wait for children */
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        probes[i].run(&diagnoses[i]);
        worst = diagnoses[i].health > worst ? diagnoses[i].health : worst;
    }
    if (format == FORMAT_TEXT)
        print_text(diagnoses, worst);
    else
        print_table(diagnoses, worst, format);
    return worst == HEALTH_FAILED ? STATUS_FAILED : 0;
}

static const struct command_option options[] = {FORMAT_OPTION(format_names), {0}};

static const struct term examples[] = {
    {"sonde doctor", "check this machine"},
    {"sonde doctor --format json > doctor.json", "for a script, or a bug report"},
    {0},
};

const struct command command_doctor = {
    .name = "doctor",
    .summary = "say what works here, what does not, and the remedy",
    .details = "Each check is ok, limited (sonde works, but does less than it could) or failed. "
               "The last one records a short program with a known profile.\n"
               "sonde exits with 1 if any check failed.",
    .options = options,
    .examples = examples,
    .run = run,
};
