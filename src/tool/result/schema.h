/* How records map to tables. Saving, loading, validation and merging all work from these
 * descriptions, so a new table or column is a few lines in schema.c. Older files lack it and read
 * it as empty. A column's name is its field's, and a promise: docs/result-file.md has the rules. */
#ifndef SONDE_RESULT_SCHEMA_H
#define SONDE_RESULT_SCHEMA_H

#include "common/base/alloc.h"
#include "tool/result/profile.h"

#include <stddef.h>

enum {
    RESULT_APPLICATION_ID = 0x736f6e64, /* "sond" */
    RESULT_FORMAT = 1,                  /* rises only when an older sonde would misread the file */
};

enum stored_kind {
    STORED_NUMBER, /* any integer of 1, 4 or 8 bytes */
    STORED_SIGNED, /* an int32_t */
    STORED_CHOICE, /* an enum, flags or a bool: from 0 to `most` */
    STORED_INDEX,  /* of a record in the vector at `other` in the profile */
    STORED_REAL,   /* a double that is a number, in a table that is not packed */
    STORED_TEXT,
    STORED_BYTES, /* a pointer, perhaps NULL, whose size_t length is at `other` in the record */
};

/* What a merge does with a column. It maps every index. */
enum column_role {
    ROLE_PLAIN,     /* copied; in a unified table it tells records apart */
    ROLE_MOMENT,    /* since the run's start, so it is moved to the common clock */
    ROLE_DETAIL,    /* in a unified table, it is taken from the first part that has it */
    ROLE_SUM,       /* in a unified table, the parts' values are added */
    ROLE_SOURCE,    /* a source file's content, of which each part holds its own functions */
    ROLE_ORDINAL,   /* 0, or 1 + an index in the vector at `other` */
    ROLE_RUN_START, /* the first of the records that this one owns in the vector at `other`;
                     * the next column is their number */
};

enum table_merging {
    MERGE_APPEND,
    MERGE_UNIFY, /* equal records become one; they refer only to earlier tables and records */
    MERGE_OWNED, /* copied with their owner: see ROLE_RUN_START */
    MERGE_RUN,   /* it describes the whole run, and merge.c combines it */
};

struct stored_column {
    const char *name;
    enum stored_kind kind;
    size_t offset, size; /* of the field in its record */
    size_t other;
    uint64_t most;
    enum column_role role;
    bool optional; /* an index that may be NONE */
    bool steady;   /* near to the value before it, so that a packed table stores differences */
};

enum table_shape {
    TABLE_ROWS,   /* a vector; one SQL row for each record */
    TABLE_SINGLE, /* one record */
    TABLE_PACKED, /* a vector of numbers only; one SQL row for each block of records */
};

struct stored_table {
    const char *name;
    enum table_shape shape;
    size_t offset; /* of the vector or the record in its owner */
    size_t record_size;
    const struct stored_column *columns; /* ends with a NULL name */
    enum table_merging merging;
};

/* What the descriptions are written in. A FIELD is of the type that RECORD names at that point. */
#define FIELD(field, column_kind)                                             \
    .name = #field, .kind = (column_kind), .offset = offsetof(RECORD, field), \
    .size = sizeof(((RECORD *)0)->field)
#define NUMBER(field) FIELD(field, STORED_NUMBER)
#define MOMENT(field) NUMBER(field), .role = ROLE_MOMENT
#define SIGNED(field) FIELD(field, STORED_SIGNED)
#define TEXT(field) FIELD(field, STORED_TEXT)
#define CHOICE(field, greatest) FIELD(field, STORED_CHOICE), .most = (greatest)
#define INDEX(field, vec) FIELD(field, STORED_INDEX), .other = offsetof(struct profile, vec)
#define BYTES(field, length) FIELD(field, STORED_BYTES), .other = offsetof(RECORD, length)
#define VECTOR(owner, vec) offsetof(owner, vec), sizeof *((owner *)0)->vec.items

/* The tables of a profile; a NULL name ends them. */
extern const struct stored_table profile_tables[];

/* Any VEC, seen without its type. */
struct records {
    char *items;
    size_t count, capacity;
};

struct records records_at(const void *owner, size_t offset);
struct records stored_records(const struct stored_table *table, const void *owner);
/* Appends `count` records with no text, no bytes, no optional index and 0 for each number. */
char *stored_append(const struct stored_table *table, void *owner, size_t count);

/* A number as the file holds it, where NONE is -1. */
int64_t column_get(const struct stored_column *column, const char *record);
/* False if the field cannot hold the value. */
bool column_set(const struct stored_column *column, char *record, int64_t value);

#endif
