#include "compat/papi/high/output.h"

#include "compat/papi/high/json.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FILE_NUMBERS = 1000000, TRIES_MOST = 1000, PATH_BYTES = PATH_MAX + 64 };

static char folder[PATH_MAX + 1]; /* one that is cut is too long for any use */
static int rank;                  /* -1 outside a parallel job */
static pid_t first_pid;           /* of the process that prepared */

static int rank_in_job(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "ALPS_APP_PE", "PMI_RANK",
                                            "SLURM_PROCID"};

    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i]);
        char *end;
        long number = text ? strtol(text, &end, 10) : -1;
        if (number >= 0 && number <= INT_MAX && end != text && !*end)
            return (int)number;
    }
    return -1;
}

static void name_file(char path[PATH_BYTES], int number)
{
    snprintf(path, PATH_BYTES, "%s/rank_%06d.json", folder, number);
}

/* A folder that lacks this rank's file may hold those of quicker ranks of the same job. */
static bool is_from_earlier_run(void)
{
    char path[PATH_BYTES];

    name_file(path, rank);
    return access(rank < 0 ? folder : path, F_OK) == 0;
}

static void move_aside(void)
{
    char stamp[32], path[PATH_BYTES];
    struct tm now;

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    snprintf(path, sizeof path, "%s-%s", folder, stamp);
    for (int turn = 2; turn < TRIES_MOST && access(path, F_OK) == 0; turn++)
        snprintf(path, sizeof path, "%s-%s-%d", folder, stamp, turn);
    if (rename(folder, path) == 0)
        high_tell("the earlier results are now in %s", path);
    else if (errno != ENOENT) /* another rank was first */
        high_warn("cannot move the earlier results in %s aside: %s", folder, strerror(errno));
}

void high_output_prepare(void)
{
    const char *given = secure_getenv("PAPI_OUTPUT_DIRECTORY");
    char *here = given && *given == '/' ? NULL : getcwd(NULL, 0);

    given = given ? given : "";
    snprintf(folder, sizeof folder, "%s%s%s%spapi_hl_output", here ? here : "", here ? "/" : "",
             given, *given ? "/" : "");
    free(here);
    rank = rank_in_job();
    first_pid = getpid();
    if (is_from_earlier_run())
        move_aside();
}

/* A failure shows when the file is opened. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Replaces no file. A forked process goes by its id, as does one whose number is taken. */
static FILE *create_file(char path[PATH_BYTES])
{
    pid_t pid = getpid();

    for (int turn = pid == first_pid ? -1 : 0;; turn++) {
        name_file(path, turn >= 0 ? (pid + turn) % FILE_NUMBERS : rank < 0 ? 0 : rank);
        make_folders(path);
        FILE *file = fopen(path, "wxe");
        if (file || errno != EEXIST || turn == TRIES_MOST)
            return file;
    }
}

static bool write_file(char path[PATH_BYTES], const struct high_log *logs)
{
    FILE *file = create_file(path);

    if (!file)
        return false;
    high_json_write(file, logs);
    bool has_failed = ferror(file);
    if (fclose(file) == 0 && !has_failed)
        return true;
    int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}

void high_output_write(const struct high_log *logs)
{
    char path[PATH_BYTES];
    bool has_regions = false;

    for (const struct high_log *log = logs; log; log = log->next) {
        const struct high_region *open = log->open;
        if (open) {
            high_warn("no report is written, as \"%s\" never ended", high_region_name(open));
            return;
        }
        has_regions |= log->settled_count > 0;
    }
    if (!has_regions)
        return;
    if (write_file(path, logs)) {
        high_tell("wrote %s", path);
    } else {
        high_warn("cannot write %s: %s; the report follows", path, strerror(errno));
        high_json_write(stderr, logs);
    }
    if (high_settings.prints_report)
        high_json_write(stdout, logs);
}
