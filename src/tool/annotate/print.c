#include "tool/annotate/print.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/render/fit.h"
#include "tool/render/number.h"
#include "tool/render/words.h"
#include "tool/views/lookup.h"
#include "tool/views/routines.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_LISTINGS = 3,
    MOST_CALLEES = 3,
    SHORT_PART = 40,  /* rows that are shown whole */
    SHORT_LOOP = 64,  /* instructions that are shown with a hot one among them */
    HOT_ONE_IN = 200, /* a row is hot with this part of its function's time */
    CONTEXT = 3,      /* rows on each side of a hot one */
    LEAST_GAP = 3,    /* fewer rows are not worth leaving out */
    TIMES_WIDTH = 25,
    SHARE_WIDTH = 6,
    LEAST_TEXT_WIDTH = 30,
    LONGEST_FULL_NAME = 120,
    TAB = 8,
};

struct printer {
    const struct terminal *terminal;
    const struct annotation *annotation;
    const struct profile *profile;
    bool all, left_rows_out;
    const struct listing *listing;
    int position_width; /* of the line numbers or addresses */
    bool shows_counts;  /* in the place of times */
    int instructions_width, flops_width;
};

/* What makes a row hot: its total time, or its instructions. */
static uint64_t heat_of(const struct printer *printer, const struct listing_row *row)
{
    return row->cost && printer->shows_counts ? row->cost->counted.instructions
           : printer->shows_counts            ? 0
                                              : row_total_ns(row);
}

static uint64_t whole_heat(const struct printer *printer)
{
    const struct function_cost *cost = printer->listing->cost;

    return printer->shows_counts ? cost->counted.instructions : cost->total.ns;
}

static size_t costs_width(const struct printer *printer)
{
    return printer->shows_counts
               ? (size_t)(SHARE_WIDTH + printer->instructions_width + printer->flops_width + 6)
               : TIMES_WIDTH;
}

static char *expand_tabs(const char *text)
{
    char *expanded = alloc_string("");

    for (size_t length;; text += length + 1) {
        length = strcspn(text, "\t");
        char *piece = plain_copy(text, length);
        words_append(&expanded, "%s", piece);
        free(piece);
        if (!text[length])
            return expanded;
        words_append(&expanded, "%*s", (int)(TAB - fit_width(expanded) % TAB), "");
    }
}

/* Ends a row with its line number or address, a mark, and any text. */
static void print_text(const struct printer *printer, enum colour colour, const char *position,
                       char mark, const char *text)
{
    size_t width = printer->terminal->width,
           used = costs_width(printer) + printer->position_width + 3;
    char *plain = expand_tabs(text);

    if (width)
        fit_cut_end(plain, width > used + LEAST_TEXT_WIDTH ? width - used : LEAST_TEXT_WIDTH);
    terminal_print(printer->terminal, COLOUR_FAINT, "%*s", printer->position_width, position);
    if (*plain)
        terminal_print(printer->terminal, colour, " %c %s", mark, plain);
    fputc('\n', printer->terminal->out);
    free(plain);
}

static struct number_text seconds_or_blank(uint64_t ns)
{
    return ns ? number_rounded(COLUMN_SECONDS, cell_whole(ns)) : (struct number_text){""};
}

static struct number_text count_or_blank(const struct work *work, enum measure measure)
{
    int64_t count = work_value(work, measure);

    return count ? number_count((uint64_t)count) : (struct number_text){""};
}

static double share_of(const struct printer *printer, uint64_t heat)
{
    return cell_percent(heat, whole_heat(printer)).real;
}

static void print_cells(const struct printer *printer, enum colour colour, const char *share,
                        const char *first, const char *second)
{
    if (printer->shows_counts)
        terminal_print(printer->terminal, colour, "%*s  %*s  %*s  ", SHARE_WIDTH, share,
                       printer->instructions_width, first, printer->flops_width, second);
    else
        terminal_print(printer->terminal, colour, "%*s %7s %8s  ", SHARE_WIDTH, share, first,
                       second);
}

/* `cost` may be NULL. */
static void print_costs(const struct printer *printer, enum colour colour,
                        const struct site_cost *cost, uint64_t heat)
{
    char share[16] = "";

    if (heat)
        snprintf(share, sizeof share, "%.1f%%", share_of(printer, heat));
    if (!cost)
        print_cells(printer, colour, share, "", "");
    else if (printer->shows_counts)
        print_cells(printer, colour, share,
                    count_or_blank(&cost->counted.work, MEASURE_INSTRUCTIONS).text,
                    count_or_blank(&cost->counted.work, MEASURE_FLOPS).text);
    else
        print_cells(printer, colour, share, seconds_or_blank(cost->self.ns).text,
                    seconds_or_blank(cost->total.ns).text);
}

/* A row that is no line or instruction. Frees `text`. */
static void print_remark(const struct printer *printer, const struct site_cost *cost, char *text)
{
    print_costs(printer, COLOUR_FAINT, cost, 0);
    print_text(printer, COLOUR_FAINT, "", ' ', text);
    free(text);
}

static bool is_hot(const struct printer *printer, uint64_t heat)
{
    return heat && heat >= whole_heat(printer) / HOT_ONE_IN;
}

static void print_callees(const struct printer *printer, const struct listing_row *row)
{
    const char *line = printer->annotation->is_machine_code || !row->source ? "" : row->source;
    uint64_t inlined = counted_inlined(&row->cost->counted);

    if (inlined && (printer->all || is_hot(printer, inlined)))
        print_remark(printer, NULL,
                     alloc_format("%.*s-> %s instructions in inlined code",
                                  (int)strspn(line, " \t"), line, number_count(inlined).text));
    for (size_t i = 0; !printer->shows_counts && i < row->cost->callees.count; i++) {
        const struct callee *callee = &row->cost->callees.items[i];
        if (!printer->all && (i == MOST_CALLEES || !is_hot(printer, callee->total.ns)))
            return;
        print_remark(printer, NULL,
                     alloc_format("%.*s-> %s in %s%s", (int)strspn(line, " \t"), line,
                                  number_duration(callee->total.ns).text,
                                  printer->profile->functions.items[callee->function].name,
                                  callee->is_inlined ? " (inlined)" : ""));
    }
}

static void print_origin(const struct printer *printer, const struct listing_part *part,
                         const struct listing_row *row)
{
    const struct profile *profile = printer->profile;
    char *text = alloc_string("//");

    if (row->frame.file != NONE)
        words_append(&text, " %s", path_base(profile->files.items[row->frame.file].path));
    if (row->frame.file != NONE && row->frame.line)
        words_append(&text, ":%u", row->frame.line);
    if (row->frame.file == NONE)
        words_append(&text, " (no line)");
    if (row->frame.function != part->holder || part->holder != printer->listing->function)
        words_append(&text, " [%s]", profile->functions.items[row->frame.function].name);
    if (row->source)
        words_append(&text, "  %s", row->source + strspn(row->source, " \t"));
    print_remark(printer, NULL, text);
}

static char *instruction_text(const struct listing_row *row)
{
    char *text = alloc_string(row->text ? row->text : "");

    if (row->instruction.reference == ISA_REFERS_TO_DATA)
        words_append(&text, "  # 0x%" PRIx64, row->instruction.target);
    if (row->target_name)
        words_append(&text, " <%s>", row->target_name);
    return text;
}

static void print_row(const struct printer *printer, const struct listing_row *row)
{
    enum colour colour = colour_of_percent(share_of(printer, heat_of(printer, row)));
    char position[24] = "?";

    print_costs(printer, colour, row->cost, heat_of(printer, row));
    if (printer->annotation->is_machine_code) {
        char *text = instruction_text(row);
        snprintf(position, sizeof position, "%" PRIx64, row->instruction.address);
        print_text(printer, colour, position, row->is_jump_target ? '>' : ' ', text);
        free(text);
    } else {
        const char *absent = row->frame.line ? "" : "(no line)";
        if (row->frame.line)
            snprintf(position, sizeof position, "%u", row->frame.line);
        print_text(printer, colour, position, ' ', row->source ? row->source : absent);
    }
    /* A direct call names its callee itself. */
    if (row->cost && !row->target_name)
        print_callees(printer, row);
}

/* Shows the innermost loop around the row, unless that loop is long. */
static void show_loop(const struct listing_part *part, const struct routine *routine, size_t row,
                      bool *shown)
{
    uint32_t step = routine_step_at(routine, part->rows.items[row].instruction.address);
    uint32_t loop = step == NONE ? NONE : routine_loop_of(routine, step);
    size_t size = 0;

    if (loop == NONE)
        return;
    for (uint32_t block = 0; block < routine->blocks.count; block++)
        if (nest_holds(&routine->nest, loop, block))
            size += routine->blocks.items[block].step_count;
    for (size_t i = 0; size <= SHORT_LOOP && i < part->rows.count; i++) {
        step = routine_step_at(routine, part->rows.items[i].instruction.address);
        shown[i] |= step != NONE && nest_holds(&routine->nest, loop, routine->block_of[step]);
    }
}

/* Empty unless the part is stored machine code. */
static struct routine routine_of(const struct printer *printer, const struct listing_part *part)
{
    if (!printer->annotation->is_machine_code || part->holder == NONE)
        return (struct routine){0};
    struct routines routines = routines_index(printer->profile);
    struct routine routine = routine_make(&routines.inputs[part->holder]);

    routines_free(&routines);
    return routine;
}

/* A flag for each row, for the caller to free. */
static bool *choose_rows(const struct printer *printer, const struct listing_part *part)
{
    size_t count = part->rows.count, hottest = 0;
    bool *shown = alloc_array(count, sizeof *shown);
    struct routine routine = routine_of(printer, part);

    for (size_t i = 0; i < count; i++) {
        if (heat_of(printer, &part->rows.items[i]) > heat_of(printer, &part->rows.items[hottest]))
            hottest = i;
        shown[i] = printer->all || count <= SHORT_PART ||
                   (i == 0 && !printer->annotation->is_machine_code);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t heat = heat_of(printer, &part->rows.items[i]);
        if (!is_hot(printer, heat) && !(i == hottest && heat))
            continue;
        for (size_t k = i > CONTEXT ? i - CONTEXT : 0; k < count && k <= i + CONTEXT; k++)
            shown[k] = true;
        if (printer->shows_counts || part->rows.items[i].cost->self.ns)
            show_loop(part, &routine, i, shown);
    }
    routine_free(&routine);
    for (size_t i = 0, gap = 0; i <= count; i++) {
        if (i < count && !shown[i]) {
            gap++;
            continue;
        }
        if (gap < LEAST_GAP)
            memset(shown + i - gap, true, gap);
        gap = 0;
    }
    return shown;
}

/* Stands for the hidden rows from `first` on, and returns the index after them. */
static size_t print_gap(struct printer *printer, const struct listing_part *part, const bool *shown,
                        size_t first)
{
    const char *rows = printer->annotation->is_machine_code ? "instructions" : "lines";
    struct site_cost sum = {0};
    size_t end = first;

    for (; end < part->rows.count && !shown[end]; end++) {
        const struct site_cost *cost = part->rows.items[end].cost;
        if (cost) {
            sum.self.ns += cost->self.ns;
            work_add(&sum.counted.work, &cost->counted.work);
        }
    }
    print_remark(printer, &sum, alloc_format("... %s %s", number_count(end - first).text, rows));
    printer->left_rows_out = true;
    return end;
}

static int wider(const char *title, struct number_text number)
{
    return (int)(strlen(title) > strlen(number.text) ? strlen(title) : strlen(number.text));
}

/* Leaves room for the sum of all rows, which a gap may show. */
static void fit_counts(struct printer *printer, const struct listing_part *part, const char *title)
{
    struct work sum = {0};

    VEC_EACH(row, &part->rows)
        if (row->cost)
            work_add(&sum, &row->cost->counted.work);
    printer->instructions_width = wider(title, count_or_blank(&sum, MEASURE_INSTRUCTIONS));
    printer->flops_width = wider("FLOPs", count_or_blank(&sum, MEASURE_FLOPS));
}

static void print_titles(struct printer *printer, const struct listing_part *part)
{
    bool is_code = printer->annotation->is_machine_code;
    const char *position = is_code ? "Address" : "Line";

    printer->position_width = (int)strlen(position);
    VEC_EACH(row, &part->rows) {
        int width = is_code ? snprintf(NULL, 0, "%" PRIx64, row->instruction.address)
                            : snprintf(NULL, 0, "%u", row->frame.line);
        printer->position_width = width > printer->position_width ? width : printer->position_width;
    }
    if (printer->shows_counts)
        fit_counts(printer, part, is_code ? "Runs" : "Instructions");
    print_cells(printer, COLOUR_STRONG, "Share",
                !printer->shows_counts ? "Self s"
                : is_code              ? "Runs"
                                       : "Instructions",
                printer->shows_counts ? "FLOPs" : "Total s");
    terminal_print(printer->terminal, COLOUR_STRONG, "%*s   %s", printer->position_width, position,
                   is_code ? "Instruction" : "Source");
    fputc('\n', printer->terminal->out);
}

static bool has_new_origin(const struct listing_row *row, const struct listing_row *before)
{
    return before ? memcmp(&row->frame, &before->frame, sizeof row->frame) != 0
                  : row->frame.file != NONE;
}

static const char *title_of(const struct printer *printer, uint32_t index)
{
    const struct function *function = &printer->profile->functions.items[index];

    return printer->all || strlen(function->full_name) <= LONGEST_FULL_NAME ? function->full_name
                                                                            : function->name;
}

static void print_part(struct printer *printer, const struct listing_part *part)
{
    const struct profile *profile = printer->profile;
    const struct listing_row *before = NULL;
    bool *shown = choose_rows(printer, part);

    if (part != printer->listing->parts.items)
        fputc('\n', printer->terminal->out);
    if (part->file != NONE)
        terminal_field(printer->terminal, "File", COLOUR_FAINT,
                       profile->files.items[part->file].path);
    if (part->holder != NONE && part->holder != printer->listing->function) {
        char *text = alloc_format("in %s", title_of(printer, part->holder));
        terminal_field(printer->terminal, "Inlined", COLOUR_FAINT, text);
        free(text);
    }
    print_titles(printer, part);
    for (size_t i = 0; i < part->rows.count;) {
        if (!shown[i]) {
            i = print_gap(printer, part, shown, i);
            before = NULL;
            continue;
        }
        const struct listing_row *row = &part->rows.items[i++];
        if (row->text && has_new_origin(row, before))
            print_origin(printer, part, row);
        print_row(printer, row);
        before = row;
    }
    free(shown);
}

static char *describe_time(const struct printer *printer, const struct function_cost *cost)
{
    char *time = alloc_format(
        "%s in total (%.1f%% of the CPU time), %s self", number_duration(cost->total.ns).text,
        cell_percent(cost->total.ns, printer->annotation->selection->total.ns).real,
        number_duration(cost->self.ns).text);

    if (cost->self.kernel_ns)
        words_append(&time, " (%s in the kernel)", number_duration(cost->self.kernel_ns).text);
    return time;
}

static char *describe_counts(const struct printer *printer, const struct counted *counted)
{
    uint64_t own = (uint64_t)counted->work.of[COUNT_INSTRUCTIONS];
    uint64_t all = (uint64_t)printer->annotation->selection->work.of[COUNT_INSTRUCTIONS];
    char *text =
        alloc_format("%s instructions (%.1f%% of all) and %s FLOPs of its own",
                     number_count(own).text, cell_percent(own, all).real,
                     number_count((uint64_t)work_value(&counted->work, MEASURE_FLOPS)).text);

    if (counted_inlined(counted))
        words_append(&text, "; %s instructions in code inlined in it",
                     number_count(counted_inlined(counted)).text);
    return text;
}

static void print_listing(struct printer *printer)
{
    const struct listing *listing = printer->listing;
    const struct function *function = &printer->profile->functions.items[listing->function];
    const struct function_cost *cost = listing->cost;
    char *name = alloc_format("%s in %s", title_of(printer, listing->function),
                              printer->profile->objects.items[function->object].name);
    char *time = printer->shows_counts ? describe_counts(printer, &cost->counted)
                                       : describe_time(printer, cost);

    fputc('\n', printer->terminal->out);
    terminal_field(printer->terminal, "Function", COLOUR_STRONG, name);
    terminal_field(printer->terminal, "Cost", COLOUR_FAINT, time);
    VEC_EACH(note, &listing->notes)
        terminal_field(printer->terminal, "Note", COLOUR_WARM, *note);
    VEC_EACH(part, &listing->parts)
        print_part(printer, part);
    free(name);
    free(time);
}

void annotation_print(const struct terminal *terminal, const struct annotation *annotation,
                      bool all)
{
    struct printer printer = {terminal, annotation, annotation->selection->profile, .all = all,
                              .shows_counts = sites_have_counts(annotation->selection)};
    size_t count = annotation->listings.count;
    char *text = NULL;

    for (size_t i = 0; i < count && (all || i < MOST_LISTINGS); i++) {
        printer.listing = &annotation->listings.items[i];
        print_listing(&printer);
    }
    fputc('\n', terminal->out);
    terminal_field(
        terminal, "Sources", COLOUR_FAINT,
        printer.shows_counts
            ? "exact; Share is of the function's instructions, with inlined code but without its "
              "calls."
            : "sampled; Share is of the function's total. The time of a slow instruction "
              "often shows on the one that runs next.");
    if (count > 1) {
        words_append(&text,
                     "%zu functions have this name. To choose one, give its full name, or "
                     "NAME@FILE or NAME@OBJECT.",
                     count);
        if (!all && count > MOST_LISTINGS)
            words_append(&text, " Those above are the heaviest; --all shows the others too.");
        terminal_field(terminal, "Note", COLOUR_WARM, text);
        free(text);
    }
    if (printer.left_rows_out)
        terminal_field(terminal, "More", COLOUR_FAINT, "--all shows the rows left out");
}
