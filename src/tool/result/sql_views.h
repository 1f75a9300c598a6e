/* The documented SQL views of a result, which any SQLite reader can query. */
#ifndef SONDE_RESULT_SQL_VIEWS_H
#define SONDE_RESULT_SQL_VIEWS_H

#include "tool/result/profile.h"

#include <sqlite3.h>

/* Adds the views, and the totals that they need, to a database that holds the profile's tables.
 * Returns SQLite's status. */
int sql_views_write(sqlite3 *db, const struct profile *profile);

#endif
