#include "tool/gprofng/sheet.h"

#include <string.h>

struct sheet sheet_open(const struct display *display)
{
    struct sheet sheet = {
        .display = display,
        .quantities = 1U << display->sort.quantity,
        .groups = display->comparison == COMPARISON_OFF ? 1 : display->experiments.count,
    };

    for (size_t i = 0; i < display->metrics.count; i++)
        sheet.quantities |= 1U << display->metrics.items[i].quantity;
    if (!(sheet.quantities & display->recorded))
        sheet.quantities |= 1U << QUANTITY_CPU;
    sheet_row(&sheet, "", 1);
    sheet.rows.items[TOTAL_ROW].name = "<Total>";
    return sheet;
}

void sheet_close(struct sheet *sheet)
{
    VEC_FREE(&sheet->rows);
    bytes_map_free(&sheet->by_key);
    arena_free(&sheet->memory);
}

uint32_t sheet_row(struct sheet *sheet, const void *key, size_t size)
{
    uint32_t row = bytes_map_intern(&sheet->by_key, key, size, (uint32_t)sheet->rows.count);

    if (row >= sheet->rows.count) {
        struct figures *figures = arena_alloc(&sheet->memory, sheet->groups * sizeof *figures);

        VEC_PUSH(&sheet->rows, (struct sheet_row){.figures = figures});
    }
    return row;
}

static void add(struct sheet *sheet, const struct loaded *loaded, size_t row,
                enum quantity quantity, uint64_t exclusive, uint64_t inclusive)
{
    ptrdiff_t group = sheet->groups > 1 ? loaded - sheet->display->experiments.items : 0;
    uint64_t *figure = sheet->rows.items[row].figures[group].of[quantity];

    figure[EXCLUSIVE] += exclusive;
    figure[INCLUSIVE] += inclusive;
}

struct keying {
    struct sheet *sheet;
    const struct loaded *loaded;
    frame_row *row_of;
    void *context;
};

static uint32_t row_key(const struct selection *selection, struct placed_frame placed,
                        void *context)
{
    const struct keying *keying = context;

    (void)selection;
    return keying->row_of(keying->sheet, keying->loaded, placed, keying->context);
}

void sheet_add_stacks(struct sheet *sheet, const struct loaded *loaded, frame_row *row_of,
                      void *context)
{
    struct keying keying = {sheet, loaded, row_of, context};

    for (enum quantity quantity = 0; quantity < MEASURED_QUANTITIES; quantity++) {
        if (!quantities_hold(sheet->quantities, quantity))
            continue;
        struct selection selection = loaded_selection(loaded, quantity);
        struct tallies tallies = tally_frames(&selection, row_key, &keying);

        add(sheet, loaded, TOTAL_ROW, quantity, selection.total.ns, selection.total.ns);
        for (size_t row = 0; row < tallies.by_key.count; row++)
            add(sheet, loaded, row, quantity, tallies.by_key.items[row].self.ns,
                tallies.by_key.items[row].total.ns);
        VEC_FREE(&tallies.by_key);
        selection_free(&selection);
    }
}

void sheet_add_shares(struct sheet *sheet, const struct loaded *loaded, share_row *row_of)
{
    for (enum quantity quantity = 0; quantity < MEASURED_QUANTITIES; quantity++) {
        if (!quantities_hold(sheet->quantities, quantity))
            continue;
        struct shares shares = loaded_shares(loaded, quantity);

        VEC_EACH(share, &shares.list) {
            uint32_t row = row_of(sheet, loaded, *share);

            add(sheet, loaded, TOTAL_ROW, quantity, share->amount, share->amount);
            add(sheet, loaded, row, quantity, share->amount, share->amount);
        }
        VEC_FREE(&shares.list);
    }
}

uint64_t sheet_row_size(const struct sheet_row *row)
{
    return row->loaded ? row->loaded->code[row->function].size : 0;
}

struct sorting {
    const struct sheet *sheet;
    struct shown_metric metric;
};

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct sheet *sheet = sorting->sheet;
    const struct sheet_row *a = &sheet->rows.items[*(const uint32_t *)left];
    const struct sheet_row *b = &sheet->rows.items[*(const uint32_t *)right];
    enum quantity quantity = sorting->metric.quantity;
    int order = 0;

    if (quantity == QUANTITY_SIZE)
        order = COMPARE(sheet_row_size(b), sheet_row_size(a));
    if (quantity == QUANTITY_ADDRESS)
        order = COMPARE(a->address, b->address);
    for (size_t i = 0; quantity < MEASURED_QUANTITIES && i < sheet->groups && !order; i++)
        order = COMPARE(figure_of(&b->figures[i], sorting->metric),
                        figure_of(&a->figures[i], sorting->metric));
    if (!order)
        order = strverscmp(a->name, b->name);
    return sheet->display->is_reversed ? -order : order;
}

struct row_order sheet_sorted(const struct sheet *sheet, struct shown_metric metric)
{
    struct row_order order = {0};

    for (uint32_t row = TOTAL_ROW + 1; row < sheet->rows.count; row++)
        VEC_PUSH(&order.rows, row);
    if (order.rows.count > 1)
        qsort_r(order.rows.items, order.rows.count, sizeof(uint32_t), compare_rows,
                &(struct sorting){sheet, metric});
    return order;
}

struct row_order sheet_top(const struct sheet *sheet, struct shown_metric metric)
{
    struct row_order others = sheet_sorted(sheet, metric), top = {0};

    VEC_PUSH(&top.rows, TOTAL_ROW);
    for (size_t i = 0; i < others.rows.count && top.rows.count != sheet->display->limit; i++)
        VEC_PUSH(&top.rows, others.rows.items[i]);
    VEC_FREE(&others.rows);
    return top;
}
