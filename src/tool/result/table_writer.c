#include "tool/result/table_writer.h"

#include "common/base/plain.h"
#include "tool/result/checksum.h"
#include "tool/result/pack.h"

struct writer {
    sqlite3 *db;
    int status; /* the first failure */
    struct packer packer;
    sqlite3_stmt *insert;
    int bound; /* parameters of the row so far */
    uint64_t checksum;
};

static void keep_status(struct writer *writer, int status)
{
    if (writer->status == SQLITE_OK && status != SQLITE_DONE)
        writer->status = status;
}

/* Frees `sql`. A statement that could not be made is NULL, which SQLite's calls refuse safely. */
static sqlite3_stmt *prepare(struct writer *writer, char *sql)
{
    sqlite3_stmt *statement = NULL;

    if (!sql)
        alloc_fail();
    keep_status(writer, sqlite3_prepare_v2(writer->db, sql, -1, &statement, NULL));
    sqlite3_free(sql);
    return statement;
}

static void execute(struct writer *writer, char *sql)
{
    sqlite3_stmt *statement = prepare(writer, sql);

    keep_status(writer, sqlite3_step(statement));
    sqlite3_finalize(statement);
}

/* The first column numbers a row, or counts the records of a block. */
static void create_table(struct writer *writer, const struct stored_table *table)
{
    sqlite3_str *sql = sqlite3_str_new(writer->db);

    sqlite3_str_appendf(sql, "CREATE TABLE %s(%s", table->name,
                        table->shape == TABLE_PACKED ? "records" : "id INTEGER PRIMARY KEY");
    for (const struct stored_column *column = table->columns; column->name; column++) {
        sqlite3_str_appendf(sql, ", \"%w\"", column->name);
        if (column->kind == STORED_TEXT)
            sqlite3_str_appendf(sql, " TEXT, \"%w" EXACT_SUFFIX "\"", column->name);
        else if (table->shape != TABLE_PACKED && column->kind != STORED_BYTES &&
                 column->kind != STORED_REAL)
            sqlite3_str_appendall(sql, " INTEGER");
    }
    sqlite3_str_appendall(sql, ")");
    execute(writer, sqlite3_str_finish(sql));
}

static void begin_inserts(struct writer *writer, const struct stored_table *table)
{
    sqlite3_stmt *select = prepare(writer, sqlite3_mprintf("SELECT * FROM %s", table->name));
    sqlite3_str *sql = sqlite3_str_new(writer->db);

    writer->checksum = checksum_of_names(select);
    sqlite3_str_appendf(sql, "INSERT INTO %s VALUES(?", table->name);
    for (int i = 1; i < sqlite3_column_count(select); i++)
        sqlite3_str_appendall(sql, ",?");
    sqlite3_str_appendall(sql, ")");
    sqlite3_finalize(select);
    writer->insert = prepare(writer, sqlite3_str_finish(sql));
}

static void bind_null(struct writer *writer)
{
    keep_status(writer, sqlite3_bind_null(writer->insert, ++writer->bound));
    writer->checksum = checksum_add(writer->checksum, SQLITE_NULL, 0);
}

static void bind_number(struct writer *writer, int64_t value)
{
    keep_status(writer, sqlite3_bind_int64(writer->insert, ++writer->bound, value));
    writer->checksum = checksum_add(writer->checksum, SQLITE_INTEGER, (uint64_t)value);
}

static void bind_real(struct writer *writer, const char *field)
{
    double value;

    memcpy(&value, field, sizeof value);
    keep_status(writer, sqlite3_bind_double(writer->insert, ++writer->bound, value));
    writer->checksum =
        checksum_add(writer->checksum, SQLITE_FLOAT, hash_bytes(field, sizeof value));
}

static void bind_blob(struct writer *writer, struct blob blob)
{
    keep_status(writer, sqlite3_bind_blob64(writer->insert, ++writer->bound, blob.bytes, blob.size,
                                            SQLITE_TRANSIENT));
    writer->checksum =
        checksum_add(writer->checksum, SQLITE_BLOB, hash_bytes(blob.bytes, blob.size));
}

/* SQL's readers get text that is valid UTF-8 and safe on a terminal. */
static void bind_text(struct writer *writer, const char *text)
{
    struct blob exact = {text, strlen(text)};
    char *plain = plain_copy(text, exact.size);
    bool same = strcmp(plain, text) == 0;

    writer->checksum =
        checksum_add(writer->checksum, SQLITE_TEXT, hash_bytes(plain, strlen(plain)));
    keep_status(writer, sqlite3_bind_text(writer->insert, ++writer->bound, plain, -1, free));
    if (same)
        bind_null(writer);
    else
        bind_blob(writer, exact);
}

static void bind_field(struct writer *writer, const struct stored_column *column,
                       const char *record)
{
    struct blob blob;

    if (column->kind == STORED_REAL) {
        bind_real(writer, record + column->offset);
        return;
    }
    if (column->kind != STORED_TEXT && column->kind != STORED_BYTES) {
        bind_number(writer, column_get(column, record));
        return;
    }
    memcpy(&blob.bytes, record + column->offset, sizeof blob.bytes);
    if (column->kind == STORED_TEXT) {
        bind_text(writer, blob.bytes ? blob.bytes : "");
    } else if (blob.bytes) {
        memcpy(&blob.size, record + column->other, sizeof blob.size);
        bind_blob(writer, pack_bytes(&writer->packer, blob));
    } else {
        bind_null(writer);
    }
}

static void end_row(struct writer *writer)
{
    keep_status(writer, sqlite3_step(writer->insert));
    sqlite3_reset(writer->insert);
    writer->bound = 0;
}

static void write_rows(struct writer *writer, const struct stored_table *table,
                       struct records records)
{
    for (size_t i = 0; i < records.count && writer->status == SQLITE_OK; i++) {
        bind_number(writer, (int64_t)i);
        for (const struct stored_column *column = table->columns; column->name; column++)
            bind_field(writer, column, records.items + i * table->record_size);
        end_row(writer);
    }
}

static void write_blocks(struct writer *writer, const struct stored_table *table,
                         struct records records)
{
    for (size_t i = 0; i < records.count && writer->status == SQLITE_OK; i += PACK_BLOCK_RECORDS) {
        size_t left = records.count - i;
        struct column_block block = {
            .records = records.items + i * table->record_size,
            .count = left < PACK_BLOCK_RECORDS ? left : PACK_BLOCK_RECORDS,
            .stride = table->record_size,
        };
        bind_number(writer, (int64_t)block.count);
        for (block.column = table->columns; block.column->name; block.column++)
            bind_blob(writer, pack_column(&writer->packer, &block));
        end_row(writer);
    }
}

int tables_write(sqlite3 *db, const struct stored_table *tables, const void *owner)
{
    struct writer writer = {.db = db};

    execute(&writer, sqlite3_mprintf("CREATE TABLE IF NOT EXISTS checksums(name, checksum)"));
    for (const struct stored_table *table = tables; table->name; table++) {
        create_table(&writer, table);
        begin_inserts(&writer, table);
        if (table->shape == TABLE_PACKED)
            write_blocks(&writer, table, stored_records(table, owner));
        else
            write_rows(&writer, table, stored_records(table, owner));
        sqlite3_finalize(writer.insert);
        execute(&writer, sqlite3_mprintf("INSERT INTO checksums VALUES(%Q, %lld)", table->name,
                                         (long long)writer.checksum));
    }
    packer_free(&writer.packer);
    return writer.status;
}
