/* Opens a result, or says exactly why a file is none. */
#include "tool/result/result.h"

#include "tool/result/schema.h"
#include "tool/result/table_reader.h"
#include "tool/result/validate.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where things are in SQLite's header. */
enum {
    HEADER_PAGE_SIZE = 16,
    HEADER_PAGE_COUNT = 28,
    HEADER_USER_VERSION = 60,
    HEADER_APPLICATION_ID = 68,
    HEADER_SIZE = 100,
};

static const char sqlite_magic[] = "SQLite format 3";

static uint32_t big_endian(const uint8_t *bytes, int size)
{
    uint32_t value = 0;

    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static bool is_result(const struct old_file *file)
{
    return file->size >= HEADER_APPLICATION_ID + 4 && old_file_has(file, sqlite_magic, 0) &&
           big_endian((const uint8_t *)file->bytes + HEADER_APPLICATION_ID, 4) ==
               RESULT_APPLICATION_ID;
}

const struct file_kind result_kind = {"a sonde result", is_result};

static int check_header(const char *path, const uint8_t header[HEADER_SIZE], uint64_t size,
                        struct error *error)
{
    if (size == 0)
        return error_set(error, "%s is empty, not a sonde result", path);
    if (memcmp(header, sqlite_magic, size < sizeof sqlite_magic ? size : sizeof sqlite_magic) != 0)
        return error_set(error, "%s is not a sonde result: it is not an SQLite database", path);
    if (size < HEADER_SIZE)
        return error_set(error, "%s is cut off inside its header; copy it again", path);
    if (big_endian(header + HEADER_APPLICATION_ID, 4) != RESULT_APPLICATION_ID)
        return error_set(error, "%s is not a sonde result: it is another application's database",
                         path);
    uint32_t format = big_endian(header + HEADER_USER_VERSION, 4);
    if (format > RESULT_FORMAT)
        return error_set(error,
                         "%s is from a newer sonde: it has format %" PRIu32
                         ", and sonde " SONDE_VERSION " reads format %d; update sonde",
                         path, format, RESULT_FORMAT);
    if (format == 0)
        return error_set(error, "%s is damaged: it has no format number", path);
    uint64_t page_size = big_endian(header + HEADER_PAGE_SIZE, 2);
    uint64_t whole =
        (page_size == 1 ? 65536 : page_size) * big_endian(header + HEADER_PAGE_COUNT, 4);
    if (size < whole)
        return error_set(
            error, "%s is cut off: it has %" PRIu64 " of its %" PRIu64 " bytes; copy it again",
            path, size, whole);
    return 0;
}

static int check_file(const char *path, uint64_t *size, struct error *error)
{
    uint8_t header[HEADER_SIZE] = {0};
    struct stat status;

    if (stat(path, &status) < 0)
        return error_set(error, "cannot open %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return error_set(error, "%s is a folder, not a sonde result", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is a pipe or a device; a sonde result must be a file", path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "cannot open %s: %s", path, strerror(errno));
    int failure = read(fd, header, sizeof header) < 0 ? errno : 0;
    close(fd);
    if (failure)
        return error_set(error, "cannot read %s: %s", path, strerror(failure));
    *size = (uint64_t)status.st_size;
    return check_header(path, header, *size, error);
}

/* Immutable: SQLite takes no lock and looks for no journal, which suits network file systems. */
static int open_immutable(const char *path, sqlite3 **db)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);

    sqlite3_str_appendall(uri, path[0] == '/' ? "file:" : "file:./");
    for (const unsigned char *next = (const unsigned char *)path; *next; next++)
        sqlite3_str_appendf(uri, isalnum(*next) ? "%c" : "%%%02x", *next);
    sqlite3_str_appendall(uri, "?immutable=1");
    char *text = sqlite3_str_finish(uri);
    if (!text)
        alloc_fail();
    int status = sqlite3_open_v2(
        text, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_free(text);
    return status;
}

static int is_out_of_steps(void *rounds_left)
{
    return --*(int64_t *)rounds_left < 0;
}

/* Leaves the file's schema nothing to run: no view, trigger or virtual table. Pages that link in a
 * ring make a scan endless, so SQLite gets a number of steps that no sound file needs. */
static void distrust(sqlite3 *db, uint64_t file_size, int64_t *rounds_left)
{
    enum { STEPS_A_ROUND = 1000, STEPS_A_BYTE = 16 };

    *rounds_left = (int64_t)(file_size / STEPS_A_ROUND * STEPS_A_BYTE);
    sqlite3_progress_handler(db, STEPS_A_ROUND, is_out_of_steps, rounds_left);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(db, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, file_size < INT_MAX ? (int)file_size : INT_MAX);
    sqlite3_exec(db, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
}

/* Right checksums rule out an accident. So what is out of range in a later sonde's file is a value
 * that was added since, such as a kind of wait. */
static int check_contents(const char *path, struct profile *profile, bool is_in_part,
                          struct error *error)
{
    const char *maker = profile->run.sonde_version ? profile->run.sonde_version : "";
    struct error fault;

    if (profile_validate(profile, &fault) < 0)
        return strverscmp(maker, SONDE_VERSION) > 0
                   ? error_set(error,
                               "%s is from a newer sonde, and sonde " SONDE_VERSION
                               " cannot read it: %s; update sonde",
                               path, fault.message)
                   : error_set(error, "%s is damaged: %s", path, fault.message);
    if (is_in_part)
        profile_add_note(profile, "newer_result",
                         "A newer sonde made this result, and sonde " SONDE_VERSION
                         " leaves out the kinds of data that it does not know.");
    return 0;
}

static int load(const char *path, const struct tables_wanted *wanted, struct profile *profile,
                struct error *error)
{
    struct error damage;
    uint64_t size = 0;
    int64_t rounds_left;
    sqlite3 *db;
    int status = 0;

    if (check_file(path, &size, error) < 0)
        return -1;
    if (open_immutable(path, &db) != SQLITE_OK) {
        status = error_set(error, "cannot open %s: %s", path, sqlite3_errmsg(db));
    } else {
        distrust(db, size, &rounds_left);
        int outcome = tables_read(db, size, wanted, profile, &damage);
        if (outcome < 0)
            status = error_set(error, "%s is damaged: %s", path, damage.message);
        else if (wanted->others)
            status = check_contents(path, profile, outcome == TABLES_IN_PART, error);
        if (status < 0)
            profile_free(profile);
        else
            audience_narrow(&profile->audience, -1, path);
    }
    sqlite3_close(db);
    return status;
}

int result_load(const char *path, struct profile *profile, struct error *error)
{
    return load(path, &(struct tables_wanted){.others = true}, profile, error);
}

int result_load_whole(const char *path, struct profile *profile, struct error *error)
{
    return load(path, &(struct tables_wanted){.timeline = true, .others = true}, profile, error);
}

int result_scan_timeline(const char *path, timeline_visitor *visit, void *context,
                         struct error *error)
{
    struct tables_wanted wanted = {.timeline = true, .visit = visit, .context = context};

    return load(path, &wanted, &(struct profile){0}, error);
}

static bool is_result_name(const char *name)
{
    const char *extension = strrchr(name, '.');

    return name[0] != '.' && extension && strcmp(extension, ".sonde") == 0;
}

/* File times are coarse, so the names decide a tie: run.10.sonde is later than run.9.sonde. */
static bool is_later(struct timespec time, const char *name, struct timespec best_time,
                     const char *best_name)
{
    if (time.tv_sec != best_time.tv_sec)
        return time.tv_sec > best_time.tv_sec;
    if (time.tv_nsec != best_time.tv_nsec)
        return time.tv_nsec > best_time.tv_nsec;
    return strverscmp(name, best_name) > 0;
}

char *result_find_newest(const char *folder, struct error *error)
{
    bool here = strcmp(folder, ".") == 0;
    DIR *listing = opendir(folder);
    struct timespec newest_time = {0};
    char newest[NAME_MAX + 1] = "";
    struct stat status;

    if (!listing) {
        error_set(error, "cannot look for a result in %s: %s", folder, strerror(errno));
        return NULL;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_result_name(entry->d_name) ||
            fstatat(dirfd(listing), entry->d_name, &status, 0) < 0 || !S_ISREG(status.st_mode))
            continue;
        if (!newest[0] || is_later(status.st_mtim, entry->d_name, newest_time, newest)) {
            newest_time = status.st_mtim;
            memcpy(newest, entry->d_name, strlen(entry->d_name) + 1);
        }
    }
    closedir(listing);
    if (!newest[0]) {
        error_set(error,
                  "no result (*.sonde) in %s; name one, or make one with: sonde record -- CMD",
                  here ? "this folder" : folder);
        return NULL;
    }
    return here ? alloc_string(newest) : alloc_format("%s/%s", folder, newest);
}
