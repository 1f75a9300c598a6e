/* The `traffic` view: what each rank sent to each other, as a list of pairs or as a matrix. */
#include "common/base/alloc.h"
#include "tool/views/rank_list.h"
#include "tool/views/view.h"

enum { MOST_ROWS = 32, MOST_COLUMNS = 8, CELL_WIDTH = 5 };
enum { SENDER, RECEIVER, MESSAGES, BYTES };

static const struct column columns[] = {
    [SENDER] = {"sender", "From", COLUMN_ID, SOURCE_EXACT, false},
    [RECEIVER] = {"receiver", "To", COLUMN_ID, SOURCE_EXACT, false},
    [MESSAGES] = {"messages", "Messages", COLUMN_COUNT, SOURCE_EXACT, false},
    [BYTES] = {"message_bytes", "Bytes", COLUMN_COUNT, SOURCE_EXACT, false},
};

struct pairs {
    VEC(struct traffic) list;
};

/* The ranks from `first` to `last`, in `count` bins of `width`. */
struct axis {
    uint32_t first, last, width, count;
};

static int compare_pairs(const void *left, const void *right)
{
    const struct traffic *a = left, *b = right;

    return COMPARE(map_pair(a->sender, a->receiver), map_pair(b->sender, b->receiver));
}

/* Each once, by sender and then by receiver. */
static struct pairs select_pairs(const struct selection *selection)
{
    struct pairs pairs = {0};
    size_t kept = 0;

    VEC_EACH(pair, &selection->profile->traffic)
        if (pair->sender < selection->rank_count && selection->ranks[pair->sender])
            VEC_PUSH(&pairs.list, *pair);
    VEC_SORT(&pairs.list, compare_pairs);
    VEC_EACH(pair, &pairs.list) {
        if (kept && compare_pairs(pair, &pairs.list.items[kept - 1]) == 0) {
            pairs.list.items[kept - 1].messages += pair->messages;
            pairs.list.items[kept - 1].bytes += pair->bytes;
        } else {
            pairs.list.items[kept++] = *pair;
        }
    }
    pairs.list.count = kept;
    return pairs;
}

static void add_list(struct table *table, const struct pairs *pairs)
{
    table_add_columns(table, columns, COUNT_OF(columns));
    VEC_EACH(pair, &pairs->list) {
        union cell *row = table_add_row(table, NONE);

        row[SENDER] = cell_whole(pair->sender);
        row[RECEIVER] = cell_whole(pair->receiver);
        row[MESSAGES] = cell_whole(pair->messages);
        row[BYTES] = cell_whole(pair->bytes);
    }
}

static struct axis axis_of(uint32_t first, uint32_t last, uint32_t most)
{
    uint32_t width = (last - first) / most + 1;

    return (struct axis){first, last, width, (last - first) / width + 1};
}

static const char *bin_label(struct table *table, struct axis axis, uint32_t bin, bool is_short)
{
    uint32_t first = axis.first + bin * axis.width;
    uint32_t last = bin + 1 == axis.count ? axis.last : first + axis.width - 1;

    if (first == last)
        return arena_format(&table->text, "%u", first);
    return is_short ? arena_format(&table->text, "%u-", first)
                    : arena_format(&table->text, "%u-%u", first, last);
}

static const char *aligned(struct table *table, const char *text)
{
    return arena_format(&table->text, "%*s", CELL_WIDTH, text);
}

/* Three digits and a decimal prefix. */
static const char *short_bytes(struct table *table, uint64_t bytes)
{
    double value = (double)bytes;
    size_t power = 0;

    for (; value >= 999.5; power++)
        value /= 1000;
    return arena_format(&table->text, "%.*f%.*s", power ? (value < 99.95) + (value < 9.995) : 0,
                        value, power > 0, &" kMGTPE"[power]);
}

static void add_matrix_rows(struct table *table, const struct pairs *pairs, struct axis from,
                            struct axis to)
{
    struct traffic sums[MOST_ROWS][MOST_COLUMNS] = {0};

    VEC_EACH(pair, &pairs->list) {
        struct traffic *sum =
            &sums[(pair->sender - from.first) / from.width][(pair->receiver - to.first) / to.width];
        sum->messages += pair->messages;
        sum->bytes += pair->bytes;
    }
    for (uint32_t bin = 0; bin < from.count; bin++) {
        union cell *row = table_add_row(table, NONE);

        *row++ = cell_whole(bin);
        *row++ = cell_text(bin_label(table, from, bin, false));
        for (const struct traffic *sum = sums[bin]; sum < sums[bin] + to.count; sum++)
            *row++ = cell_text(
                aligned(table, sum->messages || sum->bytes ? short_bytes(table, sum->bytes) : "."));
    }
}

static void add_matrix(struct table *table, const struct selection *selection,
                       const struct pairs *pairs)
{
    bool is_whole = !filter_picks_threads(&selection->filter);
    uint32_t first = is_whole ? 0 : UINT32_MAX, last = is_whole ? selection->rank_count - 1 : 0;

    VEC_EACH(pair, &pairs->list) {
        first = pair->receiver < first ? pair->receiver : first;
        last = pair->receiver > last ? pair->receiver : last;
    }
    struct axis to = axis_of(first, last, MOST_COLUMNS);
    struct axis from =
        is_whole ? to
                 : axis_of(pairs->list.items->sender, VEC_LAST(&pairs->list)->sender, MOST_ROWS);

    table_add_columns(table, (struct column[]){{.type = COLUMN_ID}, {.title = "From \\ to"}}, 2);
    for (uint32_t bin = 0; bin < to.count; bin++)
        table_add_columns(
            table, &(struct column){.title = aligned(table, bin_label(table, to, bin, true))}, 1);
    add_matrix_rows(table, pairs, from, to);
    table->legend = from.width > 1 || to.width > 1
                        ? "Bytes sent, summed over bins of ranks. --rank picks senders, and "
                          "--sort bytes lists each pair."
                        : "Bytes sent; --sort bytes lists each pair, with its messages.";
}

void view_traffic(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    bool applies = !filter_cuts_calls(&selection->filter) && !selection->filter.threads.count;
    struct pairs pairs = applies ? select_pairs(selection) : (struct pairs){0};

    if (request->is_text && !request->is_sorted && pairs.list.count)
        add_matrix(table, selection, &pairs);
    else
        add_list(table, &pairs);
    table->sort_column = SENDER;
    table->if_empty = !selection->rank_count ? NO_JOB
                      : applies              ? "No message from one rank to another was recorded."
                                : "Traffic is of whole ranks, so it cannot follow --time, "
                                  "--region, --function or --thread.";
    VEC_FREE(&pairs.list);
}
