#include "tool/launch/raw_folder.h"

#include "common/base/alloc.h"
#include "common/base/file_copy.h"
#include "common/stream/address.h"
#include "tool/launch/installation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PREFIX "sonde-raw-"
#define COPIES_FILE "copies"
#define LAST_PLACE "/tmp"

/* More than any program can write while the launcher sleeps. */
#define LEAST_ROOM (4ULL << 30)

static const char *place_named_by(const char *variable)
{
    const char *place = getenv(variable);

    return place && *place ? place : NULL;
}

/* A stale TMPDIR is passed over, but SONDE_TMPDIR was set for sonde and is obeyed. */
const char *raw_folder_place(void)
{
    const char *own = place_named_by("SONDE_TMPDIR"), *general = place_named_by("TMPDIR");

    if (own)
        return own;
    return general && access(general, W_OK | X_OK) == 0 ? general : LAST_PLACE;
}

bool raw_folder_is_name(const char *name)
{
    return strncmp(name, NAME_PREFIX, strlen(NAME_PREFIX)) == 0;
}

static char *make_folder_in(const char *place)
{
    char absolute[PATH_MAX];

    if (!realpath(place, absolute))
        return NULL;
    char *path = alloc_format("%s/" NAME_PREFIX "XXXXXX", absolute);
    errno = ENAMETOOLONG;
    if (strlen(path) < RAW_PATH_BYTES - sizeof "/lib/" HEAP_PRELOAD_FILE && mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

static int make_folder(struct raw_folder *folder, struct error *error)
{
    const char *place = raw_folder_place();

    folder->path = make_folder_in(place);
    if (folder->path)
        return 0;
    return error_set(error,
                     "cannot make a folder for raw data in '%s': %s; set SONDE_TMPDIR to a "
                     "writable local folder",
                     place, strerror(errno));
}

static int open_in(const char *folder, const char *name, int flags)
{
    char *path = alloc_format("%s/%s", folder, name);
    int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600);

    free(path);
    return file;
}

/* Through a descriptor of its own: a mapping keeps its descriptor's lock, in forked children too.
 */
static struct raw_run *map_run_file(const char *folder, size_t size)
{
    int file = open_in(folder, RAW_RUN_FILE, 0);

    if (file < 0)
        return NULL;
    void *run = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (run == MAP_FAILED)
        return NULL;
    madvise(run, size, MADV_RANDOM); /* else a first touch reads ahead, through the file's holes */
    return run;
}

static int make_run_file(struct raw_folder *folder)
{
    folder->file = open_in(folder->path, RAW_RUN_FILE, O_CREAT | O_EXCL);
    if (folder->file < 0)
        return errno;
    flock(folder->file, LOCK_EX);
    int cause = posix_fallocate(folder->file, 0, (off_t)folder->run_size);
    if (cause)
        return cause;
    folder->run = map_run_file(folder->path, folder->run_size);
    return folder->run ? 0 : errno;
}

void raw_folder_make_room(const struct raw_folder *folder)
{
    struct raw_run *run = folder->run;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    uint64_t least = folder->run_size > run->file_size ? folder->run_size : run->file_size;
    uint64_t size = 2 * LEAST_ROOM;

    while (size / 2 < run->claimed && size < INT64_MAX / 2)
        size *= 2;
    getrlimit(RLIMIT_FSIZE, &limit);
    /* A file system may have a limit of its own. */
    for (size = size < limit.rlim_cur ? size : limit.rlim_cur; size > least; size /= 2) {
        if (ftruncate(folder->file, (off_t)size) == 0) {
            run->file_size = size;
            return;
        }
    }
}

char *raw_folder_address(const struct raw_folder *folder)
{
    struct stat status = {0};

    fstat(folder->file, &status);
    return alloc_format(RAW_ADDRESS_FORMAT "/" RAW_RUN_FILE, (uintmax_t)status.st_ino, getpid(),
                        folder->file, folder->path);
}

static uint32_t count_cpus(void)
{
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
    return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

static void describe_run(struct raw_folder *folder, const char *result_path, const char *working,
                         char *const *command)
{
    struct raw_run *run = folder->run;
    char *text = stpcpy(stpcpy(run->text, result_path) + 1, working) + 1;

    for (; *command; command++)
        text = stpcpy(text, *command) + 1;
    run->text_size = (uint32_t)(text - run->text);
    run->text_check = ~run->text_size;
    gethostname(run->host, sizeof run->host - 1);
    run->cpus = count_cpus();
    run->host_cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    run->claimed = raw_run_streams_offset(run);
    raw_folder_make_room(folder);
    run->version = RAW_VERSION;
    run->magic = RAW_RUN_MAGIC;
}

static const char *remedy_for(int cause)
{
    if (cause == EFBIG)
        return "raise the file-size limit (ulimit -f)";
    if (cause == EMFILE)
        return "raise the limit on open files (ulimit -n)";
    return "set SONDE_TMPDIR to a local folder with free space";
}

int raw_folder_create(struct raw_folder *folder, const char *result_path, char *const *command,
                      struct error *error)
{
    char working[PATH_MAX];

    if (!getcwd(working, sizeof working))
        working[0] = '\0';
    *folder = RAW_FOLDER_CLOSED;
    folder->run_size = sizeof(struct raw_run) + strlen(result_path) + strlen(working) + 2;
    for (char *const *word = command; *word; word++)
        folder->run_size += strlen(*word) + 1;
    if (make_folder(folder, error))
        return -1;

    int cause = make_run_file(folder);
    if (folder->run) {
        folder->copies = open_in(folder->path, COPIES_FILE, O_CREAT | O_EXCL);
        describe_run(folder, result_path, working, command);
        return 0;
    }
    if (folder->file >= 0)
        close(folder->file); /* it may be the last descriptor, and removing needs one */
    folder->file = -1;
    raw_folder_remove(folder, error);
    error_set(error, "cannot write raw data in '%s': %s; %s", raw_folder_place(), strerror(cause),
              remedy_for(cause));
    raw_folder_close(folder);
    return -1;
}

/* The loader splits LD_PRELOAD at spaces and colons, and expands dollars. */
static bool loader_takes(const char *path)
{
    return !strpbrk(path, " :$") && strlen(path) < RAW_PATH_BYTES - sizeof "/" HEAP_PRELOAD_FILE;
}

/* Where the link to the lib folder goes, if one is needed. */
static char *lib_link_path(const char *folder)
{
    return loader_takes(folder) ? alloc_format("%s/lib", folder)
                                : alloc_format(LAST_PLACE "/%s.lib", basename(folder));
}

int raw_folder_name_preload(struct raw_folder *folder, const char *lib, struct error *error)
{
    char *link = loader_takes(lib) ? NULL : lib_link_path(folder->path);
    int status = 0;

    if (link && symlink(lib, link) != 0)
        status = error_set(error,
                           "LD_PRELOAD cannot carry the path '%s', and making the link '%s' to it "
                           "failed: %s",
                           lib, link, strerror(errno));
    snprintf(folder->run->preload, sizeof folder->run->preload, "%s/%s", link ? link : lib,
             folder->run->counts_exactly ? COUNTING_PRELOAD_FILE
             : folder->run->records_heap ? HEAP_PRELOAD_FILE
                                         : PRELOAD_FILE);
    free(link);
    return status;
}

static bool is_sound(const struct raw_run *run)
{
    return run->magic == RAW_RUN_MAGIC && run->version == RAW_VERSION && run->text_size > 0 &&
           run->text_check == ~run->text_size && run->text[run->text_size - 1] == '\0';
}

static void map_if_sound(struct raw_folder *folder, size_t file_size)
{
    uint32_t text_size = 0;

    if (pread(folder->file, &text_size, sizeof text_size, offsetof(struct raw_run, text_size)) < 0)
        return;
    size_t size = folder->run_size = sizeof(struct raw_run) + text_size;
    folder->run = size <= file_size ? map_run_file(folder->path, size) : NULL;
    if (folder->run && !is_sound(folder->run)) {
        munmap(folder->run, size);
        folder->run = NULL;
    }
}

int raw_folder_open(struct raw_folder *folder, const char *path, struct error *error)
{
    char absolute[PATH_MAX];
    struct stat status;

    *folder = RAW_FOLDER_CLOSED;
    if (!realpath(path, absolute) || stat(absolute, &status) != 0)
        return error_set(error, "cannot open '%s': %s", path, strerror(errno));
    if (status.st_uid != geteuid())
        return error_set(error, "'%s' belongs to another user", path);
    folder->path = alloc_string(absolute);
    folder->file = open_in(absolute, RAW_RUN_FILE, 0);
    int cause = folder->file < 0 ? errno : 0;
    if (folder->file >= 0 && fstat(folder->file, &status) == 0)
        map_if_sound(folder, (size_t)status.st_size);
    /* Known by its run file or, if that is damaged or not there, by its name. */
    if ((cause && cause != ENOENT) || !(folder->run || raw_folder_is_name(basename(absolute)))) {
        raw_folder_close(folder);
        return error_set(error, "'%s' is not a raw folder of sonde's", path);
    }
    folder->copies = open_in(absolute, COPIES_FILE, 0);
    folder->is_busy =
        folder->file >= 0 && flock(folder->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return 0;
}

bool raw_folder_is_blank(const struct raw_folder *folder)
{
    uint64_t magic = 0;

    return pread(folder->file, &magic, sizeof magic, 0) <= 0 || magic == 0;
}

static bool is_in_place(const struct raw_folder *folder)
{
    char *path = alloc_format("%s/" RAW_RUN_FILE, folder->path);
    bool is_same = file_is_at(folder->file, path);

    free(path);
    return is_same;
}

static bool copy_into(const char *folder, const char *name, int from, uint64_t size)
{
    int to = open_in(folder, name, O_CREAT | O_EXCL);
    bool is_copied = to >= 0 && ftruncate(to, (off_t)size) == 0 && file_copy(from, 0, to, 0, size);

    if (to >= 0)
        close(to);
    return is_copied;
}

char *raw_folder_preserve(const struct raw_folder *folder)
{
    struct raw_folder copy = RAW_FOLDER_CLOSED;
    struct error ignored;
    struct stat status;

    if (is_in_place(folder))
        return alloc_string(folder->path);
    copy.path = make_folder_in(raw_folder_place());
    if (!copy.path && !(copy.path = make_folder_in(LAST_PLACE)))
        return NULL;
    if (!copy_into(copy.path, RAW_RUN_FILE, folder->file, folder->run->claimed)) {
        raw_folder_remove(&copy, &ignored);
        raw_folder_close(&copy);
    } else if (fstat(folder->copies, &status) == 0) {
        copy_into(copy.path, COPIES_FILE, folder->copies, (uint64_t)status.st_size);
    }
    return copy.path;
}

/* Another version of sonde may have left files N.raw. */
static void remove_files(const char *path)
{
    DIR *listing = opendir(path);

    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("[0-9]*.raw", entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    unlinkat(dirfd(listing), COPIES_FILE, 0);
    unlinkat(dirfd(listing), RAW_RUN_FILE, 0);
    closedir(listing);
}

int raw_folder_remove(const struct raw_folder *folder, struct error *error)
{
    char *link = lib_link_path(folder->path);
    struct stat status;

    if (folder->run)
        folder->run->is_spent = true;
    if (lstat(link, &status) == 0 && S_ISLNK(status.st_mode))
        unlink(link);
    free(link);
    remove_files(folder->path);
    if (rmdir(folder->path) == 0 || errno == ENOENT)
        return 0;
    return error_set(error, "cannot remove '%s': %s", folder->path, strerror(errno));
}

void raw_folder_close(struct raw_folder *folder)
{
    if (folder->run)
        munmap(folder->run, folder->run_size);
    if (folder->file >= 0)
        close(folder->file);
    if (folder->copies >= 0)
        close(folder->copies);
    free(folder->path);
    *folder = RAW_FOLDER_CLOSED;
}
