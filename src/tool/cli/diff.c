/* sonde diff: what changed between two results. */
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/diff/print.h"
#include "tool/export/export.h"
#include "tool/export/html.h"
#include "tool/result/sharing.h"
#include "tool/result/target.h"

#include <string.h>
#include <unistd.h>

enum { USUAL_TEXT_ROWS = 20 };
enum { FORMAT_HTML = FORMAT_CSV + 1 };
enum { SHOWS_BOTH = -1, SHOWS_FUNCTIONS, SHOWS_REGIONS };

static bool parse_report(const struct invocation *invocation, struct diff_report *report,
                         bool *is_html)
{
    const char *output = option_value(invocation, "output");
    const char *suffix = output ? strrchr(output, '.') : NULL;
    bool names_page = suffix && strcasecmp(suffix, ".html") == 0;
    int view = option_choice(invocation, "view", SHOWS_BOTH);
    int format = option_choice(invocation, "format", names_page ? FORMAT_HTML : FORMAT_TEXT);
    int measure = option_choice(invocation, "metric", MEASURE_INSTRUCTIONS);

    *is_html = format == FORMAT_HTML;
    if (*is_html != (output != NULL)) {
        command_usage_error(invocation,
                            "--format html and -o OUT go together; the other formats are printed");
        return false;
    }
    uint64_t limit = format == FORMAT_TEXT ? USUAL_TEXT_ROWS : 0;
    if (!option_number(invocation, "limit", 0, UINT32_MAX, &limit))
        return false;
    *report = (struct diff_report){
        .input = {.run_count = 1, .measure = (enum measure)measure},
        .format = *is_html ? FORMAT_TEXT : (enum format)format,
        .shows_functions = view != SHOWS_REGIONS,
        .shows_regions = view != SHOWS_FUNCTIONS,
        .limit = limit,
    };
    return true;
}

/* On stderr, so that no format hides them. */
static void warn_of_doubts(const struct reading *reading)
{
    const struct run *run = &reading->profile.run;

    if (run->counting == COUNTING_INCOMPLETE)
        command_say("the counts in %s are incomplete; 'sonde report' says why", reading->path);
    if (run->ending != ENDING_EXITED || run->ending_code)
        command_say("the program in %s did not succeed, so it may have done less work",
                    reading->path);
}

static int print_page(void *input, FILE *out, struct error *error)
{
    const struct selection *const *runs = ((const struct diff_input *)input)->runs;

    (void)error;
    html_write_diff(runs[SIDE_A], runs[SIDE_B], out);
    return 0;
}

static int save_page(const struct invocation *invocation, struct diff_report *report)
{
    const char *output = option_value(invocation, "output");
    struct error error;

    if (is_counted(report->input.runs[SIDE_A]->profile))
        return command_fail(
            invocation,
            "a flame graph needs results of 'sonde record': exact counts have no call stacks");
    for (enum side side = 0; side < SIDES; side++)
        if (target_is_file(output, report->paths[side]))
            return command_fail(invocation, "cannot write %s: it is one of the results", output);
    if (reading_check_output(invocation))
        return STATUS_FAILED;
    struct output page = {.path = output, .kind = &html_kind};
    for (enum side side = 0; side < SIDES; side++)
        audience_meet(&page.audience, &report->input.runs[side]->profile->audience);
    if (strcmp(output, "-") == 0)
        target_restrict(STDOUT_FILENO, &page.audience);
    if (strcmp(output, "-") == 0 ? print_page(&report->input, stdout, &error)
                                 : target_print(&page, print_page, &report->input, &error))
        return command_fail(invocation, "%s", error.message);
    return 0;
}

static int report_on(const struct invocation *invocation, struct diff_report *report, bool is_html,
                     const struct reading readings[SIDES])
{
    const struct reading *a = &readings[SIDE_A];
    struct error error;

    if (changes_check(&a->profile, &readings[SIDE_B].profile, &error))
        return command_fail(invocation, "%s", error.message);
    if (option_value(invocation, "metric") && !is_counted(&a->profile))
        return command_fail(invocation, "--metric needs results of 'sonde count'");
    if (is_counted(&a->profile) && !selection_has_work(&a->selection))
        return command_fail(invocation, "exact counts cannot be filtered by --time or --region");
    /* A region's timer covers the whole run. */
    if (a->filter.from_ns || a->filter.to_ns) {
        if (!report->shows_functions)
            return command_fail(invocation, "regions cannot be filtered by --time");
        report->shows_regions = false;
    }
    for (enum side side = 0; side < SIDES; side++) {
        report->input.runs[side] = &readings[side].selection;
        report->paths[side] = readings[side].path;
        warn_of_doubts(&readings[side]);
    }
    if (is_html)
        return save_page(invocation, report);
    print_diff(stdout, report);
    return 0;
}

static int run(const struct invocation *invocation)
{
    struct reading readings[SIDES];
    struct diff_report report;
    bool is_html;

    if (invocation->operand_count != SIDES)
        return command_usage_error(invocation, "diff takes two results: sonde diff BEFORE AFTER");
    if (!parse_report(invocation, &report, &is_html))
        return STATUS_USAGE;
    int status = reading_open(invocation, invocation->operands[SIDE_A], &readings[SIDE_A]);
    if (status)
        return status;
    status = reading_open(invocation, invocation->operands[SIDE_B], &readings[SIDE_B]);
    if (status == 0) {
        for (enum side side = 0; side < SIDES; side++)
            sharing_prepare_export(&readings[side].profile);
        status = report_on(invocation, &report, is_html, readings);
        reading_close(&readings[SIDE_B]);
    }
    reading_close(&readings[SIDE_A]);
    return status;
}

static const char *const views[] = {"functions", "regions", NULL};
static const char *const formats[] = {"text", "json", "csv", "html", NULL};
static const char *const measures[] = {
#define MEASURE(id, name, ...) name,
#include "common/isa/measures.def"
#undef MEASURE
    NULL,
};

static const struct command_option options[] = {
    {"view", 0, "VIEW", "what to show", .usual = "both; functions in CSV", .choices = views},
    FORMAT_OPTION(formats),
    {"output", 'o', "OUT",
     "write the HTML page here, replacing an earlier one; - is standard output",
     .subject = SUBJECT_FILE},
    LIMIT_OPTION(20),
    {"metric", 0, "METRIC", "for results of 'sonde count'", .usual = "instructions",
     .choices = measures},
    READING_FILTER_OPTIONS,
    NO_INLINE_OPTION,
    {0},
};

static const struct term examples[] = {
    {"sonde diff before.sonde after.sonde", "what grew, and what shrank"},
    {"sonde diff before.sonde after.sonde --view regions --format csv", "for a spreadsheet"},
    {"sonde diff before.sonde after.sonde -o change.html", "a differential flame graph"},
    {0},
};

const struct command command_diff = {
    .name = "diff",
    .summary = "show what changed between two results",
    .operands = "A B",
    .subject = SUBJECT_RESULT,
    .details = "Matches functions and regions by name, and puts the changes that noise cannot "
               "explain first. Results of 'sonde count' compare exactly. Filters apply to both.",
    .options = options,
    .examples = examples,
    .run = run,
};
