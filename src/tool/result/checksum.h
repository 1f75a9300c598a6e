/* A table's checksum covers its column names and then its values in order, not its pages: so a
 * result still loads after a VACUUM, or with a user's own views and indexes added.
 * The hashes are part of the format, so the sample results fail if one of them changes. */
#ifndef SONDE_RESULT_CHECKSUM_H
#define SONDE_RESULT_CHECKSUM_H

#include "common/base/hash.h"

#include <sqlite3.h>
#include <string.h>

/* The companion of a text column: the exact bytes, where they are not plain text. */
#define EXACT_SUFFIX "_exact"

/* `type` is SQLite's; `value` is the integer, 0 for NULL, or the hash of any other's bytes. */
static inline uint64_t checksum_add(uint64_t sum, int type, uint64_t value)
{
    return hash_number(hash_number(sum + (uint64_t)type) ^ value);
}

static inline uint64_t checksum_of_names(sqlite3_stmt *select_all)
{
    uint64_t sum = 0;

    for (int i = 0; i < sqlite3_column_count(select_all); i++) {
        const char *name = sqlite3_column_name(select_all, i);
        sum = checksum_add(sum, SQLITE_TEXT, name ? hash_bytes(name, strlen(name)) : 0);
    }
    return sum;
}

#endif
