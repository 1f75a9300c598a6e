#include "tool/render/heading.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/render/fit.h"
#include "tool/render/job.h"
#include "tool/render/number.h"
#include "tool/render/words.h"

#include <math.h>
#include <string.h>

enum { LONGEST_COMMAND = 4096, LEAST_COMMAND_WIDTH = 20 };
/* The exits of any short run are an estimate of a percent or two. */
enum { ESTIMATE_PERCENT = 5 };

static char *describe_ending(const struct run *run)
{
    if (run->ending == ENDING_UNKNOWN)
        return alloc_string("  (its end was not seen)");
    if (run->ending == ENDING_EXITED)
        return run->ending_code ? alloc_format("  (exit status %d)", run->ending_code)
                                : alloc_string("");
    const char *name = sigabbrev_np(run->ending_code);
    return name ? alloc_format("  (killed by SIG%s)", name)
                : alloc_format("  (killed by signal %d)", run->ending_code);
}

static void print_command(const struct terminal *terminal, const struct run *run)
{
    size_t width = terminal->width ? terminal->width : TERMINAL_USUAL_WIDTH;
    char *line = alloc_string(""), *ending = describe_ending(run);
    size_t taken = TERMINAL_LABEL_WIDTH + strlen(ending);

    for (size_t i = 0; i < run->arguments.count && strlen(line) < LONGEST_COMMAND; i++) {
        char *word = words_quote(run->arguments.items[i]);
        words_append(&line, "%s%s", i ? " " : "", word);
        free(word);
    }
    char *plain = plain_copy(line, strlen(line));
    size_t room = width > taken + LEAST_COMMAND_WIDTH ? width - taken : LEAST_COMMAND_WIDTH;
    /* A long path gives up its folders before the line gives up its arguments. */
    char *slash = memrchr(plain, '/', strcspn(plain, " "));
    bool skips_folders = fit_width(plain) > room && slash && slash - plain > 3 && *plain != '\'';
    char *shown = skips_folders ? memset(slash - 3, '.', 3) : plain;

    fit_cut_end(shown, room);
    terminal_label(terminal, "Command", COLOUR_FAINT);
    terminal_print(terminal, COLOUR_STRONG, "%s", shown);
    terminal_print(terminal, *ending ? COLOUR_WARM : COLOUR_NONE, "%s", ending);
    fputc('\n', terminal->out);
    free(plain);
    free(line);
    free(ending);
}

static void append_count(char **text, uint64_t count, const char *one, const char *many)
{
    words_append(text, "%s %s", number_count(count).text, count == 1 ? one : many);
}

static void print_times(const struct terminal *terminal, const struct summary *summary)
{
    char *text = NULL;

    words_append(&text, "%s wall, %s CPU", number_duration(summary->wall_ns).text,
                 number_duration(summary->cpu_ns).text);
    if (summary->wall_ns)
        words_append(&text, " (%.2f cores)", (double)summary->cpu_ns / (double)summary->wall_ns);
    words_append(&text, " in ");
    append_count(&text, summary->threads, "thread", "threads");
    if (summary->processes > 1) {
        words_append(&text, " of ");
        append_count(&text, summary->processes, "process", "processes");
    }
    if (profile_is_perturbed(summary->profile))
        words_append(&text, "; perturbed");
    terminal_field(terminal, summary->is_filtered ? "Selected" : "Time", COLOUR_FAINT, text);
    free(text);
}

/* Rounded down, so that 100% means all of it. */
static double percent_of(uint64_t part, uint64_t all)
{
    return floor(1000.0 * (double)part / (double)all) / 10;
}

static void print_share(const struct terminal *terminal, const struct summary *summary)
{
    const struct cost *sampled = &summary->sampled;
    char *text = NULL;

    if (!summary->cpu_ns)
        return;
    words_append(&text, "%.1f%% explained by call stacks",
                 percent_of(summary->attributed_ns, summary->cpu_ns));
    if (sampled->ns > sampled->other_ns)
        words_append(&text, "; %s user, %s kernel", number_duration(cost_user_ns(*sampled)).text,
                     number_duration(sampled->kernel_ns).text);
    if (cost_part_reaches(*sampled, sampled->estimate_ns, ESTIMATE_PERCENT))
        words_append(&text, "; %s is an estimate", number_duration(sampled->estimate_ns).text);
    terminal_field(terminal, "CPU", COLOUR_FAINT, text);
    free(text);
}

/* What the program itself asked not to have sampled is no loss. */
static uint64_t unplaced_ns(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint64_t ns = 0;

    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        if (selection->stack_costs[stack].ns && selection_is_remainder(selection, stack) &&
            strcmp(profile->functions.items[selection_leaf(selection, stack)].name,
                   FUNCTION_PAUSED) != 0)
            ns += selection->stack_costs[stack].ns;
    return ns;
}

static void print_samples(const struct terminal *terminal, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    char *triggers = words_join(trigger_names(profile->run.triggers), " and "), *text = NULL;
    uint64_t unplaced = unplaced_ns(summary->selection);

    words_append(&text, "%s at %.0f Hz (%u asked)%s%s", number_count(summary->sampled.samples).text,
                 summary->achieved_hz, profile->run.asked_hz, *triggers ? " from " : "", triggers);
    if (cost_part_reaches(summary->selection->total, unplaced, 1))
        words_append(&text, "; %s unplaced", number_duration(unplaced).text);
    else if (!profile->drops.count)
        words_append(&text, "; nothing lost");
    terminal_field(terminal, "Samples", COLOUR_FAINT, text);
    free(triggers);
    free(text);
}

static void print_drops(const struct terminal *terminal, const struct profile *profile)
{
    char *text = NULL;

    VEC_EACH(drop, &profile->drops)
        words_append(&text, "%s%s: %s", text ? "; " : "", drop->cause,
                     number_count(drop->count).text);
    if (!text)
        return;
    for (char *next = strchr(text, '_'); next; next = strchr(next, '_'))
        *next = ' ';
    terminal_field(terminal, "Lost", COLOUR_WARM, text);
    free(text);
}

static struct number_text measured(const struct work *work, enum measure measure)
{
    return number_count((uint64_t)work_value(work, measure));
}

static void append_flops(char **text, const struct work *work)
{
    static const struct {
        enum measure measure;
        const char *name;
    } parts[] = {{MEASURE_FLOPS_DOUBLE, "double"},
                 {MEASURE_FLOPS_SINGLE, "single"},
                 {MEASURE_FLOPS_HALF, "half"},
                 {MEASURE_FLOPS_X87, "x87"},
                 {MEASURE_FLOPS_VECTOR, "in vectors"}};
    uint64_t all = (uint64_t)work_value(work, MEASURE_FLOPS);

    words_append(text, "%s", number_count(all).text);
    for (size_t i = 0, shown = 0; i < COUNT_OF(parts); i++) {
        uint64_t part = (uint64_t)work_value(work, parts[i].measure);
        if (all && (percent_of(part, all) > 0 || parts[i].measure == MEASURE_FLOPS_VECTOR))
            words_append(text, "%s%.1f%% %s", shown++ ? ", " : ": ", percent_of(part, all),
                         parts[i].name);
    }
}

static void print_work(const struct terminal *terminal, const struct summary *summary)
{
    const struct work *work = summary->work;
    bool is_whole = summary->profile->run.counting == COUNTING_WHOLE;
    char *flops = NULL;
    char *counts = alloc_format(
        "%s instructions, %s branches (%s)", measured(work, MEASURE_INSTRUCTIONS).text,
        measured(work, MEASURE_BRANCHES).text, is_whole ? "exact" : "INCOMPLETE: see the notes");
    char *memory =
        alloc_format("%s loads, %s stores, %s bytes accessed", measured(work, MEASURE_LOADS).text,
                     measured(work, MEASURE_STORES).text, measured(work, MEASURE_BYTES).text);

    append_flops(&flops, work);
    terminal_field(terminal, "Counts", is_whole ? COLOUR_FAINT : COLOUR_WARM, counts);
    terminal_field(terminal, "FLOPs", COLOUR_FAINT, flops);
    terminal_field(terminal, "Memory", COLOUR_FAINT, memory);
    free(counts);
    free(flops);
    free(memory);
}

void heading_print(const struct terminal *terminal, const struct summary *summary)
{
    print_command(terminal, &summary->profile->run);
    print_times(terminal, summary);
    if (summary->work) {
        print_work(terminal, summary);
    } else {
        print_share(terminal, summary);
        print_samples(terminal, summary);
    }
    print_drops(terminal, summary->profile);
    job_print_gaps(terminal, summary->selection);
}

void heading_print_notes(const struct terminal *terminal, const struct profile *profile,
                         size_t most)
{
    for (size_t i = 0; i < profile->notes.count && i < most; i++)
        terminal_field(terminal, "Note", COLOUR_WARM, profile->notes.items[i].text);
    if (profile->notes.count > most) {
        terminal_label(terminal, "Note", COLOUR_WARM);
        fprintf(terminal->out, "'sonde report' prints %zu more.\n", profile->notes.count - most);
    }
}
