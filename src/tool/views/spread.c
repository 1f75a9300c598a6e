#include "tool/views/spread.h"

#include "common/base/alloc.h"

#include <string.h>

enum { MEAN, LEAST, LEAST_SHOWN, GREATEST, GREATEST_SHOWN, LEAST_RANK, GREATEST_RANK, COLUMNS };

static const char key_start[] = "rank_", rank_title[] = "Rank";

struct progress {
    uint64_t sum_ns;
    uint64_t pending_ns; /* of the rank that is being read */
    uint32_t next_place; /* the first rank that the spread does not yet cover */
};

/* Reads the records rank by rank, so that its memory does not grow with ranks times keys. */
struct spreader {
    const struct rank_list *list;
    struct spread *spreads;
    struct progress *progress;
    VEC(size_t) pending_keys;
};

void spreader_raise(struct spreader *spreader, size_t key, uint64_t ns)
{
    uint64_t *pending_ns = &spreader->progress[key].pending_ns;

    if (ns <= *pending_ns)
        return;
    if (!*pending_ns)
        VEC_PUSH(&spreader->pending_keys, key);
    *pending_ns = ns;
}

void spreader_add(struct spreader *spreader, size_t key, uint64_t ns)
{
    spreader_raise(spreader, key, spreader->progress[key].pending_ns + ns);
}

static void take(struct spreader *spreader, size_t key, uint32_t place, uint64_t ns)
{
    struct spread *spread = &spreader->spreads[key];
    uint32_t number = spreader->list->ranks.items[place]->number;

    if (place == 0 || ns < spread->least_ns) {
        spread->least_ns = ns;
        spread->least_rank = number;
    }
    if (place == 0 || ns > spread->greatest_ns) {
        spread->greatest_ns = ns;
        spread->greatest_rank = number;
    }
    spreader->progress[key].sum_ns += ns;
    spreader->progress[key].next_place = place + 1;
}

/* The ranks before `place` that gave nothing are all 0, so the first stands for them. */
static void take_zeros(struct spreader *spreader, size_t key, size_t place)
{
    if (spreader->progress[key].next_place < place)
        take(spreader, key, spreader->progress[key].next_place, 0);
}

static void end_rank(struct spreader *spreader, uint32_t place)
{
    VEC_EACH(key, &spreader->pending_keys) {
        take_zeros(spreader, *key, place);
        take(spreader, *key, place, spreader->progress[*key].pending_ns);
        spreader->progress[*key].pending_ns = 0;
    }
    spreader->pending_keys.count = 0;
}

static void read_ranks(struct spreader *spreader, const struct spread_source *source)
{
    const struct rank_list *list = spreader->list;
    uint32_t *first = alloc_array(list->ranks.count, sizeof *first);
    uint32_t *next = alloc_array(source->record_count, sizeof *next);

    memset(first, 0xff, list->ranks.count * sizeof *first);
    for (size_t record = source->record_count; record-- > 0;) {
        uint32_t thread = source->thread_of(source->context, record);
        uint32_t place = thread == NONE ? NONE : list->place_of_thread[thread];

        if (place != NONE) {
            next[record] = first[place];
            first[place] = (uint32_t)record;
        }
    }
    for (uint32_t place = 0; place < list->ranks.count; place++) {
        for (uint32_t record = first[place]; record != NONE; record = next[record])
            source->give(source->context, record, spreader);
        end_rank(spreader, place);
    }
    free(first);
    free(next);
}

struct spreads spreads_of(const struct selection *selection, enum rank_need need,
                          const struct spread_source *source)
{
    struct rank_list list = rank_list_of(selection, need);
    struct spreader spreader = {.list = &list};
    size_t count = list.ranks.count;

    if (count) {
        spreader.spreads = alloc_array(source->key_count, sizeof *spreader.spreads);
        spreader.progress = alloc_array(source->key_count, sizeof *spreader.progress);
        read_ranks(&spreader, source);
        for (size_t key = 0; key < source->key_count; key++) {
            take_zeros(&spreader, key, count);
            spreader.spreads[key].mean_ns = spreader.progress[key].sum_ns / count;
        }
    }
    free(spreader.progress);
    VEC_FREE(&spreader.pending_keys);
    rank_list_free(&list);
    return (struct spreads){spreader.spreads, count};
}

size_t spread_add_columns(struct table *table, const char *name, enum source source, bool is_shown)
{
    struct arena *text = &table->text;
    /* Text sets labels apart from measures, so beside its time a rank is shown as a count. */
    struct column columns[COLUMNS] = {
        [MEAN] = {arena_format(text, "%smean_%s_s", key_start, name), "Mean s", COLUMN_SECONDS,
                  source, false},
        [LEAST] = {arena_format(text, "%smin_%s_s", key_start, name), "Min s", COLUMN_SECONDS,
                   source, false},
        [LEAST_SHOWN] = {NULL, rank_title, COLUMN_COUNT, SOURCE_MIXED, false},
        [GREATEST] = {arena_format(text, "%smax_%s_s", key_start, name), "Max s", COLUMN_SECONDS,
                      source, false},
        [GREATEST_SHOWN] = {NULL, rank_title, COLUMN_COUNT, SOURCE_MIXED, false},
        [LEAST_RANK] = {arena_format(text, "min_%s_rank", name), NULL, COLUMN_ID, source, false},
        [GREATEST_RANK] = {arena_format(text, "max_%s_rank", name), NULL, COLUMN_ID, source, false},
    };

    for (size_t i = 0; i < COLUMNS && !is_shown; i++)
        columns[i].title = NULL;
    return table_add_columns(table, columns, COLUMNS);
}

void spread_fill(union cell *cells, const struct spread *spread)
{
    cells[MEAN] = cell_whole(spread->mean_ns);
    cells[LEAST] = cell_whole(spread->least_ns);
    cells[GREATEST] = cell_whole(spread->greatest_ns);
    cells[LEAST_RANK] = cell_whole(spread->least_rank);
    cells[GREATEST_RANK] = cell_whole(spread->greatest_rank);
    if (spread->greatest_ns) {
        cells[LEAST_SHOWN] = cells[LEAST_RANK];
        cells[GREATEST_SHOWN] = cells[GREATEST_RANK];
    }
}

bool spread_has_column(const struct column *column)
{
    return column->key ? strncmp(column->key, key_start, strlen(key_start)) == 0
                       : column->title == rank_title;
}
