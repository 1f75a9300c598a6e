#include "tool/launch/abandoned.h"

#include "common/base/alloc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A process id may have been reused, but only the program has this run's file mapped. */
static bool program_is_running(const struct raw_folder *folder)
{
    char *path = alloc_format("/proc/%d/maps", folder->run->root_pid);
    char *wanted = alloc_format("/%s/" RAW_RUN_FILE "\n", basename(folder->path));
    FILE *maps = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;

    while (maps && !found && getline(&line, &capacity, maps) > 0)
        found = strstr(line, wanted);
    if (maps)
        fclose(maps);
    free(line);
    free(wanted);
    free(path);
    return found;
}

enum run_state run_state_of(const struct raw_folder *folder)
{
    if (folder->is_busy)
        return RUN_RECORDING;
    const struct raw_run *run = folder->run;
    if (!run)
        return raw_folder_is_blank(folder) ? RUN_EMPTY : RUN_UNREADABLE;
    if (run->is_spent || !(run->finished || run->images || run->miss_count))
        return RUN_EMPTY;
    return !run->finished && program_is_running(folder) ? RUN_ORPHANED : RUN_ABANDONED;
}

enum run_state run_state_at(const char *path)
{
    struct raw_folder folder;
    struct error ignored;

    if (raw_folder_open(&folder, path, &ignored))
        return RUN_EMPTY;
    enum run_state state = run_state_of(&folder);
    raw_folder_close(&folder);
    return state;
}

static char *command_of(const struct raw_run *run)
{
    size_t start = 0;

    if (!run)
        return alloc_string("");
    for (int skipped = 0; skipped < 2 && start < run->text_size; skipped++)
        start += strlen(run->text + start) + 1;
    size_t size = run->text_size - start;
    char *command = memcpy(alloc_array(size + 1, 1), run->text + start, size);
    for (size_t i = 0; i + 1 < size; i++)
        command[i] = command[i] ? command[i] : ' ';
    return command;
}

static uint64_t bytes_in(const char *path)
{
    DIR *listing = opendir(path);
    uint64_t bytes = 0;
    struct stat status;

    if (!listing)
        return 0;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            bytes += (uint64_t)status.st_blocks * S_BLKSIZE;
    closedir(listing);
    return bytes;
}

void found_runs_add(struct found_runs *runs, const struct raw_folder *folder)
{
    struct found_run run = {
        .path = alloc_string(folder->path),
        .command = command_of(folder->run),
        .job_result =
            folder->run && folder->run->rank.size ? alloc_string(folder->run->text) : NULL,
        .state = run_state_of(folder),
        .start_unix_ns = folder->run ? folder->run->start_unix_ns : 0,
        .bytes = bytes_in(folder->path),
    };
    VEC_PUSH(&runs->all, run);
}

/* Links are not followed: anyone can put one in /tmp. */
static void search_place(struct found_runs *runs, const char *place)
{
    DIR *listing = opendir(place);

    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct raw_folder folder;
        struct error ignored;
        struct stat status;

        if (!raw_folder_is_name(entry->d_name))
            continue;
        char *path = alloc_format("%s/%s", place, entry->d_name);
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
            raw_folder_open(&folder, path, &ignored) == 0) {
            found_runs_add(runs, &folder);
            raw_folder_close(&folder);
        }
        free(path);
    }
    closedir(listing);
}

static int newest_first(const void *left, const void *right)
{
    const struct found_run *a = left, *b = right;

    return COMPARE(b->start_unix_ns, a->start_unix_ns);
}

void found_runs_search(struct found_runs *runs)
{
    search_place(runs, raw_folder_place());
    VEC_SORT(&runs->all, newest_first);
}

size_t found_runs_count(const struct found_runs *runs, enum run_state state)
{
    size_t count = 0;

    VEC_EACH(run, &runs->all)
        count += run->state == state;
    return count;
}

void found_runs_free(struct found_runs *runs)
{
    VEC_EACH(run, &runs->all) {
        free(run->path);
        free(run->command);
        free(run->job_result);
    }
    VEC_FREE(&runs->all);
}
