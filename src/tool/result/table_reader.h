/* Reads a profile's tables from a database that is not trusted. */
#ifndef SONDE_RESULT_TABLE_READER_H
#define SONDE_RESULT_TABLE_READER_H

#include "common/base/error.h"
#include "tool/result/result.h"

#include <sqlite3.h>

struct tables_wanted {
    bool timeline, others;
    timeline_visitor *visit; /* if not NULL, it gets each block in place of the profile */
    void *context;
};

enum { TABLES_IN_PART = 1 };

/* Returns 0, or TABLES_IN_PART if the file also has tables or columns that this sonde does not
 * know. Memory stays in proportion to `file_size`. Indexes are not yet validated. On failure the
 * message is a clause that names the damage, and the caller frees the profile. */
int tables_read(sqlite3 *db, uint64_t file_size, const struct tables_wanted *wanted,
                struct profile *profile, struct error *error);

#endif
