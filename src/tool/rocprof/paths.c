#include "tool/rocprof/paths.h"

#include "common/base/alloc.h"
#include "tool/launch/job.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of all arguments in one name, which leaves room for the rest of it. */
enum { MOST_ARGUMENT_BYTES = 160 };

struct path {
    const struct naming *naming;
    bool is_shared; /* it must be the same in all ranks */
    FILE *out;
    char *text;
    size_t size;
};

static void put_arguments(const struct path *path, const char *program)
{
    char *const *rest = path->naming->command + 1;
    size_t room = MOST_ARGUMENT_BYTES;

    for (const char *word = program; word && room; word = *rest++) {
        for (; *word && room > 1; word++, room--)
            fputc(*word == '/' || (unsigned char)*word <= ' ' ? '_' : *word, path->out);
        if (*rest && --room)
            fputc('_', path->out);
    }
}

static bool put_number(const struct path *path, const char *key)
{
    const struct raw_rank *rank = &path->naming->rank;
    const char *job = getenv("SLURM_JOB_ID");

    if (strcmp(key, "pid") == 0)
        fprintf(path->out, "%d", path->is_shared ? 0 : getpid());
    else if (strcmp(key, "ppid") == 0)
        fprintf(path->out, "%d", path->is_shared ? 0 : getppid());
    else if (strcmp(key, "rank") == 0 || (strcmp(key, "nid") == 0 && rank->size))
        fprintf(path->out, "%u", path->is_shared ? 0 : rank->number);
    else if (strcmp(key, "nid") == 0)
        fprintf(path->out, "%d", getpid());
    else if (strcmp(key, "size") == 0)
        fprintf(path->out, "%u", rank->size ? rank->size : 1);
    else if (strcmp(key, "job") == 0)
        fputs(job ? job : "0", path->out);
    else
        return false;
    return true;
}

/* False if it is no key. */
static bool put_key(const struct path *path, char *key)
{
    const char *program = path->naming->command[0];
    size_t length = strlen(key);

    if (strcmp(key, "tag") == 0) {
        fputs(basename(program), path->out);
    } else if (strcmp(key, "argv") == 0 || strcmp(key, "argt") == 0) {
        put_arguments(path, key[3] == 't' ? basename(program) : program);
    } else if (strncmp(key, "env{", 4) == 0 && key[length - 1] == '}') {
        key[length - 1] = '\0';
        const char *value = getenv(key + 4);
        fputs(value ? value : "", path->out);
    } else {
        return put_number(path, key);
    }
    return true;
}

static void put_expanded(const struct path *path, const char *text)
{
    while (*text) {
        const char *end = *text == '%' ? strchr(text + 1, '%') : NULL;
        char *key = end ? alloc_format("%.*s", (int)(end - text - 1), text + 1) : NULL;

        if (key && put_key(path, key))
            text = end + 1;
        else
            fputc(*text++, path->out);
        free(key);
    }
}

/* Ends with a slash. */
static void put_top_folder(const struct path *path)
{
    const struct settings *settings = path->naming->settings;
    const char *folder = settings->of[SETTING_OUTPUT_PATH].text, *home = getenv("HOME");

    if (home && strncmp(folder, "~/", 2) == 0) {
        fputs(home, path->out);
        folder++;
    }
    put_expanded(path, folder);
    if (folder[strlen(folder) - 1] != '/')
        fputc('/', path->out);
}

static void put_folder(const struct path *path)
{
    const struct settings *settings = path->naming->settings;
    char moment[256];
    struct tm parts;

    put_top_folder(path);
/* The format is the user's. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (setting_is_on(settings, SETTING_TIME_OUTPUT) && localtime_r(&path->naming->start, &parts) &&
        strftime(moment, sizeof moment, settings->of[SETTING_TIME_FORMAT].text, &parts))
        fprintf(path->out, "%s/", moment);
#pragma GCC diagnostic pop
    put_expanded(path, settings->of[SETTING_OUTPUT_PREFIX].text);
}

static void open_path(struct path *path)
{
    if (!(path->out = open_memstream(&path->text, &path->size)))
        alloc_fail();
}

/* The text, for the caller to free. */
static char *close_path(struct path *path)
{
    if (fclose(path->out) != 0)
        alloc_fail();
    return path->text;
}

static char *build_path(const struct naming *naming, const char *name, bool is_shared)
{
    const char *dot = strrchr(basename(name), '.');
    char *stem = alloc_format("%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    struct path path = {.naming = naming, .is_shared = is_shared};

    open_path(&path);
    if (*name != '/')
        put_folder(&path);
    put_expanded(&path, stem);
    /* Ranks would overwrite each other's files without their numbers. */
    if (!is_shared && (naming->rank.size || setting_is_on(naming->settings, SETTING_USE_PID)))
        put_expanded(&path, "-%nid%");
    fputs(dot ? dot : "", path.out);
    free(stem);
    return close_path(&path);
}

char *path_of_output(const struct naming *naming, const char *name)
{
    return build_path(naming, name, false);
}

char *path_of_result(const struct naming *naming)
{
    return build_path(naming, "%tag%.sonde", naming->rank.size > 0);
}

/* A symbolic link is made whole in one step, and only once, on any shared file system. */
char *path_agree_on_start(struct naming *naming)
{
    struct path path = {.naming = naming, .is_shared = true};
    struct error told_later; /* recording meets the same failures */
    char start[32] = "";
    uint64_t job;
    size_t kept;

    if (!naming->rank.size || !setting_is_on(naming->settings, SETTING_TIME_OUTPUT) ||
        job_identify(naming->rank, &job, &told_later))
        return NULL;
    open_path(&path);
    put_top_folder(&path);
    fprintf(path.out, ".start-%016" PRIx64, job);
    char *link = close_path(&path), *own = alloc_format("%lld", (long long)naming->start);
    if (path_make_folders(link, &kept, &told_later) == 0 && symlink(own, link) != 0 &&
        readlink(link, start, sizeof start - 1) > 0)
        naming->start = (time_t)strtoll(start, NULL, 10);
    free(own);
    return link;
}

int path_make_folders(const char *file, size_t *kept, struct error *error)
{
    char *path = alloc_string(file);
    int status = 0;

    *kept = 0;
    for (char *slash = path; status == 0 && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(path, F_OK) == 0)
            *kept = (size_t)(slash - path);
        else if (mkdir(path, 0777) != 0 && errno != EEXIST)
            status = error_set(error, "cannot make the folder %s: %s", path, strerror(errno));
    }
    free(path);
    return status;
}

void path_remove_folders(const char *file, size_t kept)
{
    char *path = alloc_string(file);

    for (char *slash; (slash = strrchr(path, '/')) && (size_t)(slash - path) > kept;) {
        *slash = '\0';
        rmdir(path);
    }
    free(path);
}
