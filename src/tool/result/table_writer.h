/* Writes described tables into a database. */
#ifndef SONDE_RESULT_TABLE_WRITER_H
#define SONDE_RESULT_TABLE_WRITER_H

#include "tool/result/schema.h"

#include <sqlite3.h>

/* Creates and fills each of `tables` from `owner`, and lists it in the table `checksums`.
 * Returns SQLite's status. */
int tables_write(sqlite3 *db, const struct stored_table *tables, const void *owner);

#endif
