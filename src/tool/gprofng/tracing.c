/* The commands that sum up allocations, leaks, and input and output. */
#include "common/base/alloc.h"
#include "tool/gprofng/places.h"

#include <inttypes.h>

#define RULE "-------------------------------------------------------\n"

enum { SIZE_CLASSES = 54 };

struct block_kind {
    const char *one, *many, *verb;
    enum quantity bytes, count;
};

static const struct block_kind allocations = {"Allocation", "Allocations", "Allocated",
                                              QUANTITY_ALLOCATED_BYTES, QUANTITY_ALLOCATIONS};
static const struct block_kind leaks = {"Leak", "Leaks", "Leaked", QUANTITY_LEAKED_BYTES,
                                        QUANTITY_LEAKS};

static int need_heap(struct display *display)
{
    return quantities_hold(display->recorded, QUANTITY_ALLOCATIONS)
               ? 0
               : error_set(&display->error, "No heap data was recorded; collect with -H on");
}

static uint64_t sum_of(const struct sheet *sheet, uint32_t row, enum quantity quantity)
{
    uint64_t sum = 0;

    for (size_t group = 0; group < sheet->groups; group++)
        sum += sheet->rows.items[row].figures[group].of[quantity][EXCLUSIVE];
    return sum;
}

/* The row's `from` is the experiment, and its `to` the stack. */
static uint32_t stack_row(struct sheet *sheet, const struct loaded *loaded, struct share share)
{
    uint32_t key[] = {(uint32_t)(loaded - sheet->display->experiments.items), share.stack};
    uint32_t index = sheet_row(sheet, key, sizeof key);
    struct sheet_row *row = &sheet->rows.items[index];

    row->name = "";
    row->from = key[0];
    row->to = key[1];
    return index;
}

static void print_stack(struct sheet *sheet, const struct sheet_row *row)
{
    const struct loaded *loaded = &sheet->display->experiments.items[row->from];
    const struct stack *stacks = loaded->profile.stacks.items;

    for (uint32_t at = row->to; at != NONE; at = stacks[at].parent) {
        uint64_t address = loaded->profile.locations.items[stacks[at].location].address;

        display_field(sheet->display, "  ",
                      address_label(sheet, loaded, stacks[at].location, address), "\n");
    }
    fputc('\n', sheet->display->out);
}

static int show_blocks(struct display *display, const struct block_kind *kind)
{
    if (need_heap(display) < 0)
        return -1;
    struct sheet sheet = sheet_open(display);

    sheet.quantities = 1U << kind->bytes | 1U << kind->count;
    VEC_EACH(loaded, &display->experiments)
        sheet_add_shares(&sheet, loaded, stack_row);
    struct row_order order = sheet_sorted(&sheet, (struct shown_metric){.quantity = kind->bytes});
    fprintf(display->out,
            "Summary Results: Distinct %s = %zu, Total Instances = %" PRIu64
            ", Total Bytes %s = %" PRIu64 "\n\n",
            kind->many, order.rows.count, sum_of(&sheet, TOTAL_ROW, kind->count), kind->verb,
            sum_of(&sheet, TOTAL_ROW, kind->bytes));
    for (size_t i = 0; i < order.rows.count && (!display->limit || i < display->limit); i++) {
        uint32_t row = order.rows.items[i];

        fprintf(display->out, "%s #%zu, Instances = %" PRIu64 ", Bytes %s = %" PRIu64 "\n",
                kind->one, i + 1, sum_of(&sheet, row, kind->count), kind->verb,
                sum_of(&sheet, row, kind->bytes));
        print_stack(&sheet, &sheet.rows.items[row]);
    }
    VEC_FREE(&order.rows);
    sheet_close(&sheet);
    return 0;
}

int show_allocs(struct display *display, const char *argument)
{
    (void)argument;
    return show_blocks(display, &allocations);
}

int show_leaks(struct display *display, const char *argument)
{
    (void)argument;
    return show_blocks(display, &leaks);
}

static void print_number(const struct display *display, const char *label, uint64_t number)
{
    fprintf(display->out, "%-34s%" PRIu64 "\n", label, number);
}

static void print_seconds(const struct display *display, const char *label, int digits, uint64_t ns)
{
    fprintf(display->out, "%-34s%.*f (secs.)\n", label, digits, (double)ns / 1e9);
}

static void print_peak(const struct display *display)
{
    const struct loaded *owner = NULL;
    const struct heap *peak = NULL;

    VEC_EACH(loaded, &display->experiments) {
        VEC_EACH(heap, &loaded->profile.heaps) {
            if (!peak || heap->peak_bytes > peak->peak_bytes) {
                peak = heap;
                owner = loaded;
            }
        }
    }
    if (!peak)
        return;
    fputs("\nProcess With Highest Peak Memory Usage\n" RULE, display->out);
    print_number(display, "Heap size bytes", peak->peak_bytes);
    print_number(display, "Experiment Id", (uint64_t)(owner - display->experiments.items) + 1);
    print_number(display, "Process Id",
                 (uint64_t)owner->profile.processes.items[peak->process].pid);
    print_seconds(display, "Time of peak", 3, peak->peak_ns);
}

struct block_sizes {
    uint64_t counts[SIZE_CLASSES]; /* class n ends at 2^n KiB */
    uint64_t least, greatest;
};

static void add_sizes(struct block_sizes *sizes, const struct heap_total *total, uint64_t count)
{
    unsigned size_class = 0;

    while (size_class + 1 < SIZE_CLASSES && total->greatest_bytes > UINT64_C(1024) << size_class)
        size_class++;
    sizes->counts[size_class] += count;
    if (total->least_bytes < sizes->least)
        sizes->least = total->least_bytes;
    if (total->greatest_bytes > sizes->greatest)
        sizes->greatest = total->greatest_bytes;
}

static void print_sizes(const struct display *display, const struct block_kind *kind)
{
    struct block_sizes sizes = {.least = UINT64_MAX};
    char label[64];

    VEC_EACH(loaded, &display->experiments)
        VEC_EACH(total, &loaded->profile.heap_totals)
            if (loaded_selects(loaded, total->thread))
                add_sizes(&sizes, total, kind == &leaks ? total->leaks : total->allocations);
    snprintf(label, sizeof label, "%s Size Range", kind->one);
    fprintf(display->out, "\nMemory %s Statistics\n%-34s%s\n" RULE, kind->many, label, kind->many);
    for (unsigned i = 0; i < SIZE_CLASSES; i++) {
        snprintf(label, sizeof label, "  %" PRIu64 "KB - %" PRIu64 "KB", (UINT64_C(1) << i) / 2,
                 UINT64_C(1) << i);
        if (sizes.counts[i])
            print_number(display, label, sizes.counts[i]);
    }
    fputc('\n', display->out);
    if (kind == &allocations && sizes.least <= sizes.greatest) {
        print_number(display, "Smallest allocation bytes", sizes.least);
        print_number(display, "Largest allocation bytes", sizes.greatest);
    }
    print_number(display, kind == &leaks ? "Total leaked" : "Total allocations",
                 display_total(display, kind->count));
    print_number(display, "Total bytes", display_total(display, kind->bytes));
}

int show_heapstat(struct display *display, const char *argument)
{
    (void)argument;
    if (need_heap(display) < 0)
        return -1;
    print_peak(display);
    print_sizes(display, &allocations);
    print_sizes(display, &leaks);
    fputc('\n', display->out);
    return 0;
}

int show_iostat(struct display *display, const char *argument)
{
    static const struct {
        const char *name;
        enum quantity time, count, bytes;
    } kinds[] = {
        {"Write", QUANTITY_WRITE_TIME, QUANTITY_WRITE_COUNT, QUANTITY_WRITE_BYTES},
        {"Read", QUANTITY_READ_TIME, QUANTITY_READ_COUNT, QUANTITY_READ_BYTES},
        {"Other I/O", QUANTITY_OTHER_IO_TIME, QUANTITY_OTHER_IO_COUNT, QUANTITIES},
    };

    (void)argument;
    if (!quantities_hold(display->recorded, QUANTITY_READ_TIME))
        return error_set(&display->error, "No I/O data was recorded: no waits were kept");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        fprintf(display->out, "\n%s Statistics\n" RULE, kinds[i].name);
        print_seconds(display, "Total time", 6, display_total(display, kinds[i].time));
        print_number(display, "Total calls", display_total(display, kinds[i].count));
        if (kinds[i].bytes != QUANTITIES)
            print_number(display, "Total bytes", display_total(display, kinds[i].bytes));
    }
    fputc('\n', display->out);
    return 0;
}
