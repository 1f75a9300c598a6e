/* The commands that show who calls whom. */
#include "common/base/alloc.h"
#include "common/base/walk.h"
#include "tool/gprofng/columns.h"
#include "tool/gprofng/places.h"

struct calls {
    struct sheet functions;
    /* A link's `to` is a row of `functions`. So is its `from` or, in a tree, the link above it. */
    struct sheet links;
    bool is_tree;
    struct shown_metric sort;
    struct figure_columns columns;
    uint32_t *function_rows; /* while an experiment is added: by function, 0 until it is met */
    uint32_t *last_links;    /* likewise, by stack */
};

static uint32_t row_of_function(struct calls *calls, const struct loaded *loaded, uint32_t frame)
{
    uint32_t function = loaded->profile.frames.items[frame].function;

    if (!calls->function_rows[function])
        calls->function_rows[function] = function_row(&calls->functions, loaded, function);
    return calls->function_rows[function];
}

static uint32_t link_of_frame(struct sheet *links, const struct loaded *loaded,
                              struct placed_frame placed, void *context)
{
    struct calls *calls = context;
    const struct stack *stack = &loaded->profile.stacks.items[placed.stack];
    const struct location *location = &loaded->profile.locations.items[stack->location];
    bool is_inlined = placed.frame + 1 < location->first_frame + location->frame_count;
    uint32_t key[] = {TOTAL_ROW, row_of_function(calls, loaded, placed.frame)};

    if (placed.caller != NONE)
        key[0] = calls->is_tree ? calls->last_links[is_inlined ? placed.stack : stack->parent]
                                : row_of_function(calls, loaded, placed.caller);
    uint32_t index = sheet_row(links, key, sizeof key);
    struct sheet_row *link = &links->rows.items[index];

    link->from = key[0];
    link->to = key[1];
    link->name = calls->functions.rows.items[key[1]].name;
    return calls->last_links[placed.stack] = index;
}

static void calls_open(struct calls *calls, const struct display *display, bool is_tree)
{
    *calls = (struct calls){
        .functions = sheet_open(display),
        .links = sheet_open(display),
        .is_tree = is_tree,
        .sort = {.quantity = display->sort.quantity, .flavour = ATTRIBUTED},
    };
    sheet_add_functions(&calls->functions);
    VEC_EACH(loaded, &display->experiments) {
        calls->function_rows = alloc_array(loaded->profile.functions.count, sizeof(uint32_t));
        calls->last_links = alloc_array(loaded->profile.stacks.count, sizeof(uint32_t));
        sheet_add_stacks(&calls->links, loaded, link_of_frame, calls);
        free(calls->function_rows);
        free(calls->last_links);
    }
    calls->columns = columns_of(&calls->links, FORM_CALLS, &display->metrics);
}

static void calls_close(struct calls *calls)
{
    VEC_FREE(&calls->columns.list);
    sheet_close(&calls->links);
    sheet_close(&calls->functions);
}

static void print_neighbours(const struct calls *calls, const struct row_order *order,
                             uint32_t function, bool are_callers)
{
    VEC_EACH(index, &order->rows) {
        const struct sheet_row *link = &calls->links.rows.items[*index];

        if ((are_callers ? link->to : link->from) == function)
            columns_print_row(
                &calls->columns, link, ' ',
                calls->functions.rows.items[are_callers ? link->from : link->to].name);
    }
}

/* What is attributed to the function itself is its exclusive figure. */
static void print_middle(struct calls *calls, uint32_t function, char mark)
{
    struct sheet_row own = calls->functions.rows.items[function];

    own.figures =
        arena_copy(&calls->links.memory, own.figures, calls->links.groups * sizeof *own.figures);
    for (size_t group = 0; group < calls->links.groups; group++)
        for (enum quantity quantity = 0; quantity < MEASURED_QUANTITIES; quantity++)
            own.figures[group].of[quantity][INCLUSIVE] = own.figures[group].of[quantity][EXCLUSIVE];
    columns_print_row(&calls->columns, &own, mark, own.name);
}

static void print_panels(struct calls *calls, const struct row_order *functions, bool has_sections)
{
    FILE *out = calls->links.display->out;
    struct row_order order = sheet_sorted(&calls->links, calls->sort);

    fprintf(out, "Callers and callees sorted by metric: %s\n\n", metric_title(calls->sort).text);
    VEC_EACH(function, &functions->rows) {
        calls->columns.whole = calls->functions.rows.items[*function].figures;
        columns_print_heading(&calls->columns);
        fputs(has_sections ? "============== Callers\n" : "", out);
        print_neighbours(calls, &order, *function, true);
        fputs(has_sections ? "\n============== Stack Fragment\n" : "", out);
        print_middle(calls, *function, has_sections ? ' ' : '*');
        fputs(has_sections ? "\n============== Callees\n" : "", out);
        print_neighbours(calls, &order, *function, false);
        fputc('\n', out);
    }
    VEC_FREE(&order.rows);
}

int show_callers_callees(struct display *display, const char *argument)
{
    struct calls calls;

    (void)argument;
    calls_open(&calls, display, false);
    struct row_order top = sheet_top(&calls.functions, display->sort);

    fprintf(display->out, "Functions sorted by metric: %s\n", metric_title(display->sort).text);
    print_panels(&calls, &top, false);
    VEC_FREE(&top.rows);
    calls_close(&calls);
    return 0;
}

int show_csingle(struct display *display, const char *argument)
{
    struct calls calls;
    struct row_order named = {0};

    calls_open(&calls, display, false);
    int status = function_rows_named(display, &calls.functions, argument, &named);
    if (status == 0)
        print_panels(&calls, &named, true);
    VEC_FREE(&named.rows);
    calls_close(&calls);
    return status;
}

static void print_tree(const struct calls *calls, struct walk *walk, const bool *has_next)
{
    size_t printed = 0, limit = calls->links.display->limit;
    VEC(char) margin = {0};

    VEC_RESERVE(&margin, 1);
    while ((!limit || printed < limit) && walk_next(walk)) {
        const struct sheet_row *link = &calls->links.rows.items[walk->node];

        if (walk->leaving) {
            margin.count -= 2;
            continue;
        }
        char *text = alloc_format("%.*s+-%s", (int)margin.count, margin.items, link->name);

        columns_print_row(&calls->columns, link, ' ', text);
        free(text);
        printed++;
        VEC_PUSH(&margin, has_next[walk->node] ? '|' : ' ');
        VEC_PUSH(&margin, ' ');
    }
    VEC_FREE(&margin);
}

int show_calltree(struct display *display, const char *argument)
{
    struct calls calls;
    struct walk walk;

    (void)argument;
    calls_open(&calls, display, true);
    struct row_order order = sheet_sorted(&calls.links, calls.sort);
    bool *has_next = alloc_array(calls.links.rows.count, sizeof(bool));
    bool *has_child = alloc_array(calls.links.rows.count, sizeof(bool));

    walk_init(&walk, calls.links.rows.count);
    walk_prepend(&walk, NONE, TOTAL_ROW);
    for (size_t i = order.rows.count; i-- > 0;) {
        uint32_t link = order.rows.items[i], parent = calls.links.rows.items[link].from;

        has_next[link] = has_child[parent];
        has_child[parent] = true;
        walk_prepend(&walk, parent, link);
    }
    fprintf(display->out, "Functions Call Tree. Metric: %s\n\n", metric_title(calls.sort).text);
    columns_print_heading(&calls.columns);
    print_tree(&calls, &walk, has_next);
    fputc('\n', display->out);
    walk_free(&walk);
    free(has_next);
    free(has_child);
    VEC_FREE(&order.rows);
    calls_close(&calls);
    return 0;
}
