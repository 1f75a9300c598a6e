/* Reaches a table's records and their fields through its description. */
#include "tool/result/schema.h"

#include <string.h>

struct records records_at(const void *owner, size_t offset)
{
    struct records records;

    memcpy(&records, (const char *)owner + offset, sizeof records);
    return records;
}

struct records stored_records(const struct stored_table *table, const void *owner)
{
    if (table->shape == TABLE_SINGLE)
        return (struct records){(char *)owner + table->offset, 1, 1};
    return records_at(owner, table->offset);
}

static void set_defaults(const struct stored_column *column, char *first, size_t count,
                         size_t stride)
{
    const void *empty = "";

    for (size_t i = 0; column->optional && i < count; i++)
        column_set(column, first + i * stride, -1);
    for (size_t i = 0; column->kind == STORED_TEXT && i < count; i++)
        memcpy(first + i * stride + column->offset, &empty, sizeof empty);
}

char *stored_append(const struct stored_table *table, void *owner, size_t count)
{
    struct records records = stored_records(table, owner);
    char *first = records.items;

    if (table->shape != TABLE_SINGLE) {
        records.items =
            vec_grow(records.items, &records.capacity, records.count + count, table->record_size);
        first = records.items + records.count * table->record_size;
        memset(first, 0, count * table->record_size);
        records.count += count;
        memcpy((char *)owner + table->offset, &records, sizeof records);
    }
    for (const struct stored_column *column = table->columns; column->name; column++)
        set_defaults(column, first, count, table->record_size);
    return first;
}

int64_t column_get(const struct stored_column *column, const char *record)
{
    const char *field = record + column->offset;
    int64_t wide;
    uint32_t narrow;

    if (column->size == 1)
        return (uint8_t)*field;
    if (column->size == sizeof wide) {
        memcpy(&wide, field, sizeof wide);
        return wide;
    }
    memcpy(&narrow, field, sizeof narrow);
    if (column->kind == STORED_SIGNED || (column->kind == STORED_INDEX && narrow == NONE))
        return (int32_t)narrow;
    return narrow;
}

bool column_set(const struct stored_column *column, char *record, int64_t value)
{
    char *field = record + column->offset;
    uint32_t narrow = (uint32_t)value;

    if (column->size == 1)
        *field = (char)value;
    else if (column->size == sizeof value)
        memcpy(field, &value, sizeof value);
    else
        memcpy(field, &narrow, sizeof narrow);
    return column_get(column, record) == value;
}
