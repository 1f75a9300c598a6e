#include "tool/result/merge_tables.h"

#include "tool/result/schema.h"
#include "tool/result/source_lines.h"

#include <string.h>

struct merged_table {
    struct bytes_map known; /* if unified: from a record's key to its index */
    VEC(size_t) ends;       /* the number of records after each part */
    VEC(uint32_t) moved;    /* where the current part's records went */
};

struct table_merger {
    struct profile *whole;
    const struct profile *part;
    struct merged_table *tables; /* beside profile_tables */
    size_t table_count;
    struct bytes_map text_numbers; /* thousands of ranks have the same few names */
    VEC(const char *) texts;
    VEC(char) key;
};

#define COLUMN_EACH(column, table) \
    for (const struct stored_column *column = (table)->columns; column->name; column++)

static const struct stored_table *table_at(size_t offset)
{
    const struct stored_table *table = profile_tables;

    while (table->offset != offset || table->shape == TABLE_SINGLE)
        table++;
    return table;
}

static struct merged_table *state_of(const struct table_merger *merger,
                                     const struct stored_table *table)
{
    return &merger->tables[table - profile_tables];
}

static char *record_at(const struct stored_table *table, const struct profile *profile,
                       size_t index)
{
    return stored_records(table, profile).items + index * table->record_size;
}

static const char *pointer_in(const struct stored_column *column, const char *record)
{
    const char *pointer;

    memcpy(&pointer, record + column->offset, sizeof pointer);
    return pointer;
}

static size_t length_in(const struct stored_column *column, const char *record)
{
    const char *pointer = pointer_in(column, record);
    size_t length = 0;

    if (pointer && column->kind == STORED_TEXT)
        return strlen(pointer);
    if (pointer)
        memcpy(&length, record + column->other, sizeof length);
    return length;
}

static bool is_pointer(const struct stored_column *column)
{
    return column->kind == STORED_TEXT || column->kind == STORED_BYTES;
}

static bool is_reference(const struct stored_column *column)
{
    return column->role == ROLE_ORDINAL ||
           (column->kind == STORED_INDEX && column->role != ROLE_RUN_START);
}

static int64_t moved_value(const struct stored_column *column, const char *record,
                           const uint32_t *moved)
{
    int64_t base = column->role == ROLE_ORDINAL, value = column_get(column, record);

    return value < base ? value : moved[value - base] + base;
}

static const uint32_t *moves_for(const struct table_merger *merger,
                                 const struct stored_column *column)
{
    return state_of(merger, table_at(column->other))->moved.items;
}

static void key_add(struct table_merger *merger, const void *bytes, size_t size)
{
    VEC_RESERVE(&merger->key, merger->key.count + size);
    if (size)
        memcpy(merger->key.items + merger->key.count, bytes, size);
    merger->key.count += size;
}

static void key_add_record(struct table_merger *merger, const struct stored_table *table,
                           const char *record)
{
    COLUMN_EACH(column, table) {
        if (column->role == ROLE_DETAIL || column->role == ROLE_SUM || column->role == ROLE_SOURCE)
            continue;
        if (column->role == ROLE_RUN_START) {
            const struct stored_table *owned = table_at(column->other);
            size_t first = (size_t)column_get(column, record);

            for (size_t i = 0; i < (size_t)column_get(column + 1, record); i++)
                key_add_record(merger, owned, record_at(owned, merger->part, first + i));
        } else if (is_pointer(column)) {
            size_t length = length_in(column, record);

            key_add(merger, &length, sizeof length);
            key_add(merger, pointer_in(column, record), length);
        } else if (is_reference(column)) {
            uint32_t index = (uint32_t)moved_value(column, record, moves_for(merger, column));

            key_add(merger, &index, sizeof index);
        } else {
            key_add(merger, record + column->offset, column->size);
        }
    }
}

static const char *shared_text(struct table_merger *merger, const char *text, size_t length)
{
    uint32_t number =
        bytes_map_intern(&merger->text_numbers, text, length, (uint32_t)merger->texts.count);

    if (number == merger->texts.count)
        VEC_PUSH(&merger->texts, arena_copy(&merger->whole->text, text, length));
    return merger->texts.items[number];
}

static void copy_pointer(struct table_merger *merger, const struct stored_column *column, char *to,
                         const char *from)
{
    const char *pointer = pointer_in(column, from);
    size_t length = length_in(column, from);

    if (!pointer)
        return;
    if (column->kind == STORED_TEXT) {
        pointer = shared_text(merger, pointer, length);
    } else {
        pointer = arena_copy(&merger->whole->text, pointer, length);
        memcpy(to + column->other, &length, sizeof length);
    }
    memcpy(to + column->offset, &pointer, sizeof pointer);
}

/* Appends some of the part's records, and returns the index that the first one gets. */
static size_t append(struct table_merger *merger, const struct stored_table *table, size_t first,
                     size_t count)
{
    size_t start = stored_records(table, merger->whole).count, size = table->record_size;

    if (count == 0)
        return start;
    char *begin = stored_append(table, merger->whole, count), *end = begin + count * size;
    memcpy(begin, record_at(table, merger->part, first), count * size);
    COLUMN_EACH(column, table) {
        const uint32_t *moved = is_reference(column) ? moves_for(merger, column) : NULL;

        for (char *record = begin; moved && record < end; record += size)
            column_set(column, record, moved_value(column, record, moved));
        for (char *record = begin; is_pointer(column) && record < end; record += size)
            copy_pointer(merger, column, record, record);
        for (char *record = begin; column->role == ROLE_RUN_START && record < end; record += size)
            column_set(column, record,
                       (int64_t)append(merger, table_at(column->other),
                                       (size_t)column_get(column, record),
                                       (size_t)column_get(column + 1, record)));
    }
    return start;
}

static void combine(struct table_merger *merger, const struct stored_table *table, char *known,
                    const char *record)
{
    COLUMN_EACH(column, table) {
        if (column->role == ROLE_SUM)
            column_set(column, known,
                       (int64_t)((uint64_t)column_get(column, known) +
                                 (uint64_t)column_get(column, record)));
        else if (column->role == ROLE_SOURCE)
            source_text_complete((struct source_file *)known, (const struct source_file *)record,
                                 &merger->whole->text);
        else if (column->role == ROLE_DETAIL && is_pointer(column) && !length_in(column, known))
            copy_pointer(merger, column, known, record);
        else if (column->role == ROLE_DETAIL && column->most == 1 && column_get(column, record))
            column_set(column, known, true);
    }
}

static void unify(struct table_merger *merger, const struct stored_table *table)
{
    struct merged_table *state = state_of(merger, table);

    for (size_t i = 0; i < state->moved.count; i++) {
        const char *record = record_at(table, merger->part, i);
        uint32_t fresh = (uint32_t)stored_records(table, merger->whole).count;

        merger->key.count = 0;
        key_add_record(merger, table, record);
        uint32_t index =
            bytes_map_intern(&state->known, merger->key.items, merger->key.count, fresh);
        state->moved.items[i] = index;
        if (index == fresh)
            append(merger, table, i, 1);
        else
            combine(merger, table, record_at(table, merger->whole, index), record);
    }
}

/* Where appended records will go is known at once, so they may refer to each other freely. */
static void plan_moves(struct table_merger *merger, const struct stored_table *table)
{
    struct merged_table *state = state_of(merger, table);
    size_t count = stored_records(table, merger->part).count;
    size_t start = stored_records(table, merger->whole).count;

    VEC_RESERVE(&state->moved, count);
    state->moved.count = count;
    for (size_t i = 0; i < count; i++)
        state->moved.items[i] = (uint32_t)(start + i);
}

void table_merger_add(struct table_merger *merger, const struct profile *part)
{
    merger->part = part;
    for (const struct stored_table *table = profile_tables; table->name; table++)
        plan_moves(merger, table);
    for (const struct stored_table *table = profile_tables; table->name; table++)
        if (table->merging == MERGE_UNIFY)
            unify(merger, table);
    for (const struct stored_table *table = profile_tables; table->name; table++)
        if (table->merging == MERGE_APPEND)
            append(merger, table, 0, stored_records(table, part).count);
    for (const struct stored_table *table = profile_tables; table->name; table++)
        VEC_PUSH(&state_of(merger, table)->ends, stored_records(table, merger->whole).count);
    merger->part = NULL;
}

void table_merger_shift(struct table_merger *merger, size_t index, uint64_t shift_ns)
{
    for (const struct stored_table *table = profile_tables; table->name; table++) {
        const size_t *ends = state_of(merger, table)->ends.items;

        COLUMN_EACH(column, table) {
            if (column->role != ROLE_MOMENT)
                continue;
            for (size_t i = index ? ends[index - 1] : 0; i < ends[index]; i++) {
                char *record = record_at(table, merger->whole, i);

                column_set(column, record,
                           (int64_t)((uint64_t)column_get(column, record) + shift_ns));
            }
        }
    }
}

struct table_merger *table_merger_new(struct profile *whole)
{
    struct table_merger *merger = alloc_array(1, sizeof *merger);

    merger->whole = whole;
    while (profile_tables[merger->table_count].name)
        merger->table_count++;
    merger->tables = alloc_array(merger->table_count, sizeof *merger->tables);
    return merger;
}

void table_merger_free(struct table_merger *merger)
{
    for (size_t i = 0; i < merger->table_count; i++) {
        bytes_map_free(&merger->tables[i].known);
        VEC_FREE(&merger->tables[i].ends);
        VEC_FREE(&merger->tables[i].moved);
    }
    free(merger->tables);
    bytes_map_free(&merger->text_numbers);
    VEC_FREE(&merger->texts);
    VEC_FREE(&merger->key);
    free(merger);
}

void tables_renumber(struct profile *profile, size_t offset, const uint32_t *moved)
{
    for (const struct stored_table *table = profile_tables; table->name; table++) {
        COLUMN_EACH(column, table) {
            if (!is_reference(column) || column->other != offset)
                continue;
            for (size_t i = 0; i < stored_records(table, profile).count; i++) {
                char *record = record_at(table, profile, i);

                column_set(column, record, moved_value(column, record, moved));
            }
        }
    }
}
