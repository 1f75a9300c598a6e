#include "tool/ingest/symbols/spans.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/address_sort.h"

#include <stdbool.h>

void spans_add(struct spans *spans, uint64_t low, uint64_t high, uint32_t value)
{
    if (low < high)
        VEC_PUSH(&spans->list, (struct span){low, high, value});
}

static int winners_last(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    return a->high != b->high ? COMPARE(b->high, a->high) : COMPARE(a->value, b->value);
}

static void sort_spans(struct span *spans, size_t count)
{
    address_sort(spans, count, sizeof *spans, offsetof(struct span, low));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spans[end].low == spans[first].low)
            end++;
        if (end - first > 1)
            qsort(spans + first, end - first, sizeof *spans, winners_last);
    }
}

static bool is_finished(const struct spans *spans)
{
    for (size_t i = 1; i < spans->list.count; i++)
        if (spans->list.items[i].low < spans->list.items[i - 1].high)
            return false;
    return true;
}

void spans_finish(struct spans *spans)
{
    if (is_finished(spans))
        return;
    sort_spans(spans->list.items, spans->list.count);
    if (is_finished(spans))
        return;
    const struct span *sorted = spans->list.items;
    size_t count = spans->list.count, depth = 0;
    size_t *open = alloc_array(count, sizeof *open);
    struct spans flat = {0};
    uint64_t done = 0;

    for (size_t next = 0; next <= count; next++) {
        uint64_t limit = next < count ? sorted[next].low : UINT64_MAX;
        while (depth && done < limit) {
            const struct span *top = &sorted[open[depth - 1]];
            uint64_t end = top->high < limit ? top->high : limit;
            spans_add(&flat, done, end, top->value);
            if (end > done)
                done = end;
            if (top->high <= limit)
                depth--;
        }
        done = limit;
        if (next < count)
            open[depth++] = next;
    }
    free(open);
    spans_free(spans);
    *spans = flat;
}

/* The index of the first span that ends beyond the address. */
static size_t first_beyond(const struct spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->list.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->list.items[middle].high <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
    size_t at = first_beyond(spans, address);

    if (at == spans->list.count || spans->list.items[at].low > address)
        return NULL;
    return &spans->list.items[at];
}

void spans_narrow(const struct spans *spans, uint64_t address, struct span *around)
{
    const struct span *items = spans->list.items;
    size_t at = first_beyond(spans, address);
    struct span found = {.low = at ? items[at - 1].high : 0, .high = UINT64_MAX};

    if (at < spans->list.count && items[at].low <= address)
        found = items[at];
    else if (at < spans->list.count)
        found.high = items[at].low;
    if (found.low > around->low)
        around->low = found.low;
    if (found.high < around->high)
        around->high = found.high;
}

void spans_free(struct spans *spans)
{
    VEC_FREE(&spans->list);
}
