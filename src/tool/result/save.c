/* Builds a result's database in memory, so that the disk sees only one plain write. */
#include "tool/result/result.h"

#include "tool/result/sql_views.h"
#include "tool/result/table_writer.h"
#include "tool/result/target.h"
#include "tool/result/validate.h"

#include <stdio.h>

/* Small pages keep a small result small, since each table takes one at least. */
static int begin(sqlite3 *db)
{
    char sql[256];

    snprintf(sql, sizeof sql,
             "PRAGMA page_size = 1024; PRAGMA journal_mode = OFF; PRAGMA auto_vacuum = NONE; BEGIN;"
             "PRAGMA application_id = %d; PRAGMA user_version = %d",
             RESULT_APPLICATION_ID, RESULT_FORMAT);
    int status = sqlite3_deserialize(
        db, "main", NULL, 0, 0, SQLITE_DESERIALIZE_RESIZEABLE | SQLITE_DESERIALIZE_FREEONCLOSE);
    return status == SQLITE_OK ? sqlite3_exec(db, sql, NULL, NULL, NULL) : status;
}

static int build(const struct profile *profile, sqlite3 **db)
{
    int status = sqlite3_open_v2(":memory:", db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

    if (status == SQLITE_OK)
        status = begin(*db);
    if (status == SQLITE_OK)
        status = tables_write(*db, profile_tables, profile);
    if (status == SQLITE_OK)
        status = sql_views_write(*db, profile);
    if (status == SQLITE_OK)
        status = sqlite3_exec(*db, "COMMIT", NULL, NULL, NULL);
    return status;
}

static int save(const struct profile *profile, const char *path, bool replaces, struct error *error)
{
    struct error fault;
    sqlite3_int64 size;
    sqlite3 *db;

    if (profile_validate(profile, &fault) < 0)
        return error_set(error, "cannot write %s, through a fault in sonde: %s", path,
                         fault.message);
    int status = build(profile, &db);
    if (status == SQLITE_OK) {
        const void *image = sqlite3_serialize(db, "main", &size, SQLITE_SERIALIZE_NOCOPY);
        status = (replaces ? target_write : target_write_new)(
            &(struct output){path, &result_kind, profile->audience}, image, (size_t)size, error);
    } else {
        status = error_set(error, "cannot write %s: %s", path,
                           status == SQLITE_FULL ? "a result can hold 1 GiB at most"
                                                 : sqlite3_errstr(status));
    }
    sqlite3_close(db);
    return status;
}

int result_check_target(const char *path, struct error *error)
{
    return target_check(&(struct output){.path = path, .kind = &result_kind}, error);
}

int result_save(const struct profile *profile, const char *path, struct error *error)
{
    return save(profile, path, true, error);
}

int result_save_new(const struct profile *profile, const char *path, struct error *error)
{
    return save(profile, path, false, error);
}
