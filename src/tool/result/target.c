#include "tool/result/target.h"

#include "common/base/alloc.h"
#include "tool/result/draft.h"
#include "tool/result/result.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct target {
    const char *given; /* as the user wrote it */
    char *path;        /* with the links of its last part followed */
    struct draft draft;
    bool exists, is_stream;
    mode_t permissions; /* of the file that is there; its successor is no more open */
    struct error *error;
};

static int refuse(const struct target *target, const char *cause)
{
    return error_set(target->error, "cannot write %s: %s", target->given, cause);
}

/* Unlike realpath, this also follows a link to a file that is not there yet. */
static char *follow_links(const char *given)
{
    char *path = alloc_string(given), link[PATH_MAX];
    ssize_t length;

    for (int i = 0; i < MOST_LINKS && (length = readlink(path, link, sizeof link)) > 0; i++) {
        char *next = alloc_format("%.*s%.*s", link[0] == '/' ? 0 : path_folder_length(path), path,
                                  (int)length, link);
        free(path);
        path = next;
    }
    return path;
}

/* In a folder such as /tmp, only an owner may replace a file. */
static bool is_guarded(const char *path, const struct stat *file)
{
    char *folder_path = alloc_format("%.*s.", path_folder_length(path), path);
    uid_t user = geteuid();
    struct stat folder;
    bool guarded = stat(folder_path, &folder) == 0 && (folder.st_mode & S_ISVTX) && user != 0 &&
                   user != file->st_uid && user != folder.st_uid;

    free(folder_path);
    return guarded;
}

static int inspect(struct target *target)
{
    struct stat status;

    if (!target->given[0])
        return error_set(target->error, "cannot write the result: its name is empty");
    target->path = follow_links(target->given);
    if (stat(target->given, &status) < 0)
        return errno == ENOENT ? 0 : refuse(target, strerror(errno));
    target->exists = true;
    target->permissions = status.st_mode & 0666;
    target->is_stream = S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode);
    if (S_ISDIR(status.st_mode))
        return refuse(target, "it is a folder; name a file inside it");
    if (!target->is_stream && !S_ISREG(status.st_mode))
        return refuse(target, "it is a disk or a socket, not a file");
    if (faccessat(AT_FDCWD, target->given, W_OK, AT_EACCESS) < 0)
        return refuse(target, strerror(errno));
    if (!target->is_stream && is_guarded(target->path, &status))
        return refuse(target, "it belongs to another user");
    return 0;
}

static int open_draft(struct target *target)
{
    int fd = draft_open(&target->draft, target->path, target->exists ? target->permissions : 0666);

    if (fd >= 0)
        return fd;
    if (errno == ENOENT)
        return refuse(target, "its folder does not exist");
    return error_set(target->error, "cannot write %s: cannot make a file in its folder: %s",
                     target->given, strerror(errno));
}

/* Closes `fd`; a network file system may report a full disk only then. */
static int write_and_close(const struct target *target, int fd, const char *bytes, size_t size,
                           bool durably)
{
    int failure = 0;

    while (size > 0 && !failure) {
        ssize_t written = write(fd, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            failure = written == 0 ? ENOSPC : errno;
        }
    }
    if (!failure && durably && fdatasync(fd) < 0 && errno != EINVAL)
        failure = errno;
    if (close(fd) < 0 && !failure)
        failure = errno;
    return failure ? refuse(target, strerror(failure)) : 0;
}

static int open_stream(const struct target *target)
{
    int fd = open(target->given, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0)
        return refuse(target, errno == ENXIO ? "nothing is reading from it" : strerror(errno));
    if (isatty(fd)) {
        close(fd);
        return refuse(target, "it is a terminal");
    }
    fcntl(fd, F_SETFL, 0);
    return fd;
}

static int write_stream(const struct target *target, const void *bytes, size_t size)
{
    struct sigaction ignore = {.sa_handler = SIG_IGN}, before;
    int fd = open_stream(target);

    if (fd < 0)
        return -1;
    sigaction(SIGPIPE, &ignore, &before);
    int status = write_and_close(target, fd, bytes, size, false);
    sigaction(SIGPIPE, &before, NULL);
    return status;
}

/* The limit is checked first because a write beyond it raises SIGXFSZ. */
static int write_draft(struct target *target, const void *bytes, size_t size, bool durably)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return error_set(target->error,
                         "cannot write %s: it does not fit the file-size limit of %llu bytes "
                         "(ulimit -f)",
                         target->given, (unsigned long long)limit.rlim_cur);
    int fd = open_draft(target);
    return fd < 0 ? -1 : write_and_close(target, fd, bytes, size, durably);
}

static int adopt_draft(struct target *target)
{
    int cause = draft_adopt(&target->draft, target->path, true);

    return cause ? refuse(target, strerror(cause)) : 0;
}

/* An earlier result gives way only to one that has reached the disk. */
static int replace_file(struct target *target, const void *bytes, size_t size)
{
    return write_draft(target, bytes, size, target->exists) < 0 ? -1 : adopt_draft(target);
}

static void release(struct target *target)
{
    draft_end(&target->draft);
    free(target->path);
}

int target_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct target target = {.given = path, .error = error};
    int status = inspect(&target);

    if (status == 0)
        status = target.is_stream ? write_stream(&target, bytes, size)
                                  : replace_file(&target, bytes, size);
    release(&target);
    return status;
}

int target_write_new(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct target target = {.given = path, .path = alloc_string(path), .error = error};
    int status = write_draft(&target, bytes, size, false);
    int cause = status ? 0 : draft_adopt(&target.draft, path, false);

    if (cause)
        status = cause == EEXIST ? TARGET_TAKEN : refuse(&target, strerror(cause));
    release(&target);
    return status;
}

/* Closes `fd`. */
static int print_and_close(const struct target *target, int fd, target_printer *print,
                           void *context)
{
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_pipe, on_size;
    FILE *out = fdopen(fd, "w");

    if (!out)
        alloc_fail();
    sigaction(SIGPIPE, &ignore, &on_pipe);
    sigaction(SIGXFSZ, &ignore, &on_size);
    int status = print(context, out, target->error);
    if (status == 0 && (fflush(out) != 0 || ferror(out) ||
                        (target->exists && fdatasync(fd) < 0 && errno != EINVAL)))
        status = refuse(target, strerror(errno));
    if (fclose(out) != 0 && status == 0)
        status = refuse(target, strerror(errno));
    sigaction(SIGPIPE, &on_pipe, NULL);
    sigaction(SIGXFSZ, &on_size, NULL);
    return status;
}

int target_print(const char *path, target_printer *print, void *context, struct error *error)
{
    struct target target = {.given = path, .error = error};
    int fd = inspect(&target) ? -1 : target.is_stream ? open_stream(&target) : open_draft(&target);
    int status = fd < 0 ? -1 : print_and_close(&target, fd, print, context);

    if (status == 0 && !target.is_stream)
        status = adopt_draft(&target);
    release(&target);
    return status;
}

/* A pipe is not opened, since its reader would take the close for the end. */
int result_check_target(const char *path, struct error *error)
{
    static const char trial[4096];
    struct target target = {.given = path, .error = error};
    int status = inspect(&target);

    if (status == 0 && !target.is_stream)
        status = write_draft(&target, trial, sizeof trial, false);
    release(&target);
    return status;
}

bool target_is_file(const char *path, const char *file)
{
    struct stat a, b;

    return stat(path, &a) == 0 && stat(file, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
