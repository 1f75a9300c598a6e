#include "tool/result/table_reader.h"

#include "tool/result/checksum.h"
#include "tool/result/pack.h"

#include <stdio.h>

/* A packed column unpacks to a byte a record or more, and a field takes 8 bytes at most. The rest
 * is room for columns that the file is too old to have. */
enum { GREATEST_BLOCK_RATIO = 2 * 8 * PACK_GREATEST_RATIO };

struct reader {
    sqlite3 *db;
    const struct tables_wanted *wanted;
    struct profile *profile;
    struct error *error;
    struct packer packer;
    uint64_t allowance; /* bytes that the file can still hold; pages that link in a ring pass it */
    const struct stored_table *table;
    sqlite3_stmt *select;
    uint64_t checksum;
    bool has_more; /* tables or columns that this sonde does not know */
    size_t tables_found;
};

/* Where a field is in the file's rows; -1 if the file has no such column. */
struct position {
    int value, exact;
};

static bool spend(struct reader *reader, uint64_t bytes)
{
    if (bytes > reader->allowance)
        return false;
    reader->allowance -= bytes;
    return true;
}

static int type_at(const struct reader *reader, int at)
{
    return at < 0 ? SQLITE_NULL : sqlite3_column_type(reader->select, at);
}

static struct blob blob_at(const struct reader *reader, int at)
{
    const void *bytes = sqlite3_column_blob(reader->select, at);

    return (struct blob){bytes, bytes ? (size_t)sqlite3_column_bytes(reader->select, at) : 0};
}

/* Takes in every column, also those that a later sonde added. */
static bool sum_row(struct reader *reader)
{
    for (int i = 0; i < sqlite3_column_count(reader->select); i++) {
        int type = type_at(reader, i);
        uint64_t value = 0, size = 0;
        if (type == SQLITE_INTEGER) {
            value = (uint64_t)sqlite3_column_int64(reader->select, i);
        } else if (type == SQLITE_FLOAT) {
            value = hash_bytes(&(double){sqlite3_column_double(reader->select, i)}, sizeof(double));
        } else if (type != SQLITE_NULL) {
            struct blob blob = blob_at(reader, i);
            value = hash_bytes(blob.bytes, blob.size);
            size = blob.size;
        }
        if (!spend(reader, 1 + size))
            return false;
        reader->checksum = checksum_add(reader->checksum, type, value);
    }
    return true;
}

static void keep_copy(struct reader *reader, char *field, struct blob blob)
{
    const void *copy = arena_copy(&reader->profile->text, blob.bytes, blob.size);

    memcpy(field, &copy, sizeof copy);
}

static bool read_field(struct reader *reader, const struct stored_column *column,
                       struct position at, char *record)
{
    int type = type_at(reader, at.value);
    struct blob plain;

    if (type == SQLITE_NULL)
        return true;
    switch (column->kind) {
    case STORED_TEXT:
        keep_copy(reader, record + column->offset,
                  blob_at(reader, type_at(reader, at.exact) == SQLITE_BLOB ? at.exact : at.value));
        return true;
    case STORED_REAL:
        memcpy(record + column->offset, &(double){sqlite3_column_double(reader->select, at.value)},
               sizeof(double));
        return type == SQLITE_FLOAT;
    case STORED_BYTES:
        if (!unpack_bytes(&reader->packer, blob_at(reader, at.value), &plain))
            return false;
        keep_copy(reader, record + column->offset, plain);
        memcpy(record + column->other, &plain.size, sizeof plain.size);
        return true;
    default:
        return type == SQLITE_INTEGER &&
               column_set(column, record, sqlite3_column_int64(reader->select, at.value));
    }
}

static bool read_row(struct reader *reader, const struct position *at)
{
    char *record = stored_append(reader->table, reader->profile, 1);

    for (const struct stored_column *column = reader->table->columns; column->name; column++) {
        if (!read_field(reader, column, *at++, record))
            return false;
    }
    return true;
}

static bool visit_row(struct reader *reader, const struct position *at)
{
    bool is_sound = read_row(reader, at) &&
                    reader->wanted->visit(reader->wanted->context, reader->profile->timeline.items);

    profile_free(reader->profile);
    return is_sound;
}

static bool read_block(struct reader *reader, const struct position *at)
{
    int64_t count = sqlite3_column_int64(reader->select, 0);
    size_t size = 0;

    for (int i = 1; i < sqlite3_column_count(reader->select); i++)
        size += blob_at(reader, i).size;
    if (count < 1 || count > PACK_BLOCK_RECORDS ||
        (size_t)count * reader->table->record_size > size * GREATEST_BLOCK_RATIO)
        return false;
    struct column_block block = {
        .records = stored_append(reader->table, reader->profile, (size_t)count),
        .count = (size_t)count,
        .stride = reader->table->record_size,
    };
    for (block.column = reader->table->columns; block.column->name; block.column++, at++) {
        if (at->value >= 0 && !unpack_column(&reader->packer, blob_at(reader, at->value), &block))
            return false;
    }
    return true;
}

static int find_column(sqlite3_stmt *select, const char *name, const char *suffix)
{
    size_t length = strlen(name);

    for (int i = 0; i < sqlite3_column_count(select); i++) {
        const char *found = sqlite3_column_name(select, i);
        if (found && strncmp(found, name, length) == 0 && strcmp(found + length, suffix) == 0)
            return i;
    }
    return -1;
}

static bool read_records(struct reader *reader)
{
    VEC(struct position) positions = {0};
    int status, known = 1;

    VEC_RESERVE(&positions, 1);
    for (const struct stored_column *column = reader->table->columns; column->name; column++) {
        struct position at = {find_column(reader->select, column->name, ""),
                              find_column(reader->select, column->name, EXACT_SUFFIX)};

        VEC_PUSH(&positions, at);
        known += (at.value >= 0) + (at.exact >= 0);
    }
    reader->has_more |= sqlite3_column_count(reader->select) > known;
    bool (*read)(struct reader *, const struct position *) = reader->table->shape == TABLE_PACKED
                                                                 ? read_block
                                                             : reader->wanted->visit ? visit_row
                                                                                     : read_row;
    reader->checksum = checksum_of_names(reader->select);
    do
        status = sqlite3_step(reader->select);
    while (status == SQLITE_ROW && sum_row(reader) && read(reader, positions.items));
    VEC_FREE(&positions);
    return status == SQLITE_DONE;
}

/* SQLITE_ROW with the checksum, SQLITE_DONE if the table is not listed, or a failure. */
static int listed_checksum(sqlite3_stmt *lookup, const char *table, uint64_t *checksum)
{
    sqlite3_reset(lookup);
    sqlite3_bind_text(lookup, 1, table, -1, SQLITE_STATIC);
    int status = sqlite3_step(lookup);
    *checksum = (uint64_t)sqlite3_column_int64(lookup, 0);
    return status;
}

/* SQLite would compute such a column for each row, at a cost that the file chooses. */
static bool has_generated_column(sqlite3 *db, const char *table)
{
    enum { HIDDEN = 6 };
    sqlite3_stmt *columns = NULL;
    char sql[128];
    int status;

    snprintf(sql, sizeof sql, "PRAGMA table_xinfo(%s)", table);
    sqlite3_prepare_v2(db, sql, -1, &columns, NULL);
    do
        status = sqlite3_step(columns);
    while (status == SQLITE_ROW && sqlite3_column_int(columns, HIDDEN) == 0);
    sqlite3_finalize(columns);
    return status != SQLITE_DONE;
}

static size_t listed_tables(sqlite3 *db)
{
    sqlite3_stmt *select = NULL;

    sqlite3_prepare_v2(db, "SELECT count(*) FROM checksums WHERE substr(name, 1, 7) = 'stored_'",
                       -1, &select, NULL);
    size_t count = sqlite3_step(select) == SQLITE_ROW ? (size_t)sqlite3_column_int64(select, 0) : 0;
    sqlite3_finalize(select);
    return count;
}

static int read_table(struct reader *reader, sqlite3_stmt *lookup)
{
    const char *name = reader->table->name;
    uint64_t expected;
    char sql[128];

    int listed = listed_checksum(lookup, name, &expected);
    reader->tables_found += listed == SQLITE_ROW;
    if (reader->table->offset == offsetof(struct profile, timeline) ? !reader->wanted->timeline
                                                                    : !reader->wanted->others)
        return 0;
    snprintf(sql, sizeof sql, "SELECT * FROM %s NOT INDEXED", name);
    if (sqlite3_prepare_v2(reader->db, sql, -1, &reader->select, NULL) != SQLITE_OK) {
        /* A table that is neither listed nor there is younger than the file; the first never is. */
        if (listed == SQLITE_DONE && reader->table != profile_tables)
            return 0;
        return error_set(reader->error, "its table %s is missing", name);
    }
    bool whole =
        listed == SQLITE_ROW && !has_generated_column(reader->db, name) && read_records(reader);
    sqlite3_finalize(reader->select);
    if (!whole)
        return error_set(reader->error, "its table %s cannot be read", name);
    if (reader->checksum != expected)
        return error_set(reader->error, "its table %s does not match its checksum", name);
    return 0;
}

int tables_read(sqlite3 *db, uint64_t file_size, const struct tables_wanted *wanted,
                struct profile *profile, struct error *error)
{
    struct reader reader = {
        .db = db, .wanted = wanted, .profile = profile, .error = error, .allowance = file_size};
    sqlite3_stmt *lookup;
    int status = 0;

    if (sqlite3_prepare_v2(db, "SELECT checksum FROM checksums WHERE name = ?", -1, &lookup,
                           NULL) != SQLITE_OK)
        return error_set(error, "its table checksums cannot be read: %s", sqlite3_errmsg(db));
    if (has_generated_column(db, "checksums"))
        status = error_set(error, "its table checksums cannot be read");
    for (reader.table = profile_tables; reader.table->name && status == 0; reader.table++)
        status = read_table(&reader, lookup);
    sqlite3_finalize(lookup);
    if (status == 0 && (reader.has_more || listed_tables(db) > reader.tables_found))
        status = TABLES_IN_PART;
    packer_free(&reader.packer);
    return status;
}
