#include "tool/result/target.h"

#include "common/base/alloc.h"
#include "tool/result/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct target {
    const struct output *output;
    const char *given; /* as the user wrote it */
    char *path;        /* with the links of its last part followed */
    int descriptor;    /* by which a regular file was named, as /dev/stdout is 1; else -1 */
    struct draft draft;
    bool exists, is_stream;
    size_t size;        /* of the file that is there */
    mode_t permissions; /* its successor is no more open */
    struct error *error;
};

static int refuse(const struct target *target, const char *cause)
{
    return error_set(target->error, "cannot write %s: %s", target->given, cause);
}

static struct target target_of(const struct output *output, struct error *error)
{
    return (struct target){
        .output = output, .given = output->path, .descriptor = -1, .error = error};
}

static bool is_own_descriptor(const char *link)
{
    char *folder = alloc_format("%.*s.", path_folder_length(link), link);
    bool is_own = target_is_file(folder, "/proc/self/fd");

    free(folder);
    return is_own;
}

/* Unlike realpath, this also follows a link to a file that is not there yet. */
static void follow_links(struct target *target)
{
    char *path = alloc_string(target->given), link[PATH_MAX];
    ssize_t length;

    for (int i = 0; i < MOST_LINKS && (length = readlink(path, link, sizeof link)) > 0; i++) {
        char *next = alloc_format("%.*s%.*s", link[0] == '/' ? 0 : path_folder_length(path), path,
                                  (int)length, link);
        if (is_own_descriptor(path))
            target->descriptor = (int)strtol(path + path_folder_length(path), NULL, 10);
        free(path);
        path = next;
    }
    target->path = path;
}

bool old_file_has(const struct old_file *file, const char *text, size_t most_before)
{
    size_t span = most_before + strlen(text);

    return memmem(file->bytes, span < file->size ? span : file->size, text, strlen(text)) != NULL;
}

static int check_kind(const struct target *target)
{
    const struct file_kind *kind = target->output->kind;
    size_t size = target->size;

    if (!size || target->is_stream)
        return 0;
    int fd = open(target->given, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    void *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    int cause = errno;

    if (fd >= 0)
        close(fd);
    if (bytes == MAP_FAILED)
        return error_set(target->error, "cannot write %s: cannot see what it holds: %s",
                         target->given, strerror(cause));
    bool may_go = kind->recognizes(&(struct old_file){target->given, bytes, size});
    munmap(bytes, size);
    return may_go ? 0
                  : error_set(target->error,
                              "cannot write %s: it is not %s, so it is left alone; remove it, or "
                              "choose another name",
                              target->given, kind->name);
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
    follow_links(target);
    if (stat(target->given, &status) < 0)
        return errno == ENOENT ? 0 : refuse(target, strerror(errno));
    target->exists = true;
    target->size = (size_t)status.st_size;
    target->permissions = status.st_mode & 0666;
    target->is_stream = S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode);
    if (target->is_stream)
        target->descriptor = -1;
    if (S_ISDIR(status.st_mode))
        return refuse(target, "it is a folder; name a file inside it");
    if (!target->is_stream && !S_ISREG(status.st_mode))
        return refuse(target, "it is a disk or a socket, not a file");
    if (target->descriptor >= 0)
        return (fcntl(target->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY
                   ? refuse(target, "it is open only for reading")
                   : 0;
    if (faccessat(AT_FDCWD, target->given, W_OK, AT_EACCESS) < 0)
        return refuse(target, strerror(errno));
    if (!target->is_stream && is_guarded(target->path, &status))
        return refuse(target, "it belongs to another user");
    return 0;
}

static mode_t own_umask(void)
{
    mode_t mask = umask(0077);

    umask(mask);
    return mask;
}

/* One that is not for all starts closed, since only the open file tells its group and its ACL. */
static int open_draft(struct target *target)
{
    struct circle circle = audience_at(&target->output->audience, target->path);
    mode_t mode = target->exists ? target->permissions : 0666;
    int fd =
        draft_open(&target->draft, target->path, circle.reach == REACH_ALL ? mode : mode & 0600);

    if (fd >= 0 && circle.reach == REACH_GROUP)
        fchmod(fd, circle_allows(circle, fd, mode & ~own_umask()));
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

void target_restrict(int fd, const struct audience *audience)
{
    char *path = alloc_format("/proc/self/fd/%d", fd);
    struct stat status;

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        mode_t mode = circle_allows(audience_at(audience, path), fd, status.st_mode & 0777);

        if (mode != (status.st_mode & 0777))
            fchmod(fd, mode);
    }
    free(path);
}

/* Whoever opened the file expects to find the bytes in it, and not in a successor. */
static int share_descriptor(const struct target *target, bool empties)
{
    int fd = fcntl(target->descriptor, F_DUPFD_CLOEXEC, 0);

    if (fd < 0)
        return refuse(target, strerror(errno));
    target_restrict(fd, &target->output->audience);
    if (empties && ftruncate(fd, 0) == 0)
        lseek(fd, 0, SEEK_SET);
    return fd;
}

static int write_stream(const struct target *target, const void *bytes, size_t size)
{
    struct sigaction ignore = {.sa_handler = SIG_IGN}, before;
    int fd = target->is_stream ? open_stream(target) : share_descriptor(target, true);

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

int target_write(const struct output *output, const void *bytes, size_t size, struct error *error)
{
    struct target target = target_of(output, error);
    int status = inspect(&target) ? -1 : check_kind(&target);

    if (status == 0)
        status = target.is_stream || target.descriptor >= 0 ? write_stream(&target, bytes, size)
                                                            : replace_file(&target, bytes, size);
    release(&target);
    return status;
}

int target_write_new(const struct output *output, const void *bytes, size_t size,
                     struct error *error)
{
    struct target target = target_of(output, error);

    target.path = alloc_string(output->path);
    int status = write_draft(&target, bytes, size, false);
    int cause = status ? 0 : draft_adopt(&target.draft, target.path, false);

    if (cause)
        status = cause == EEXIST ? TARGET_TAKEN : refuse(&target, strerror(cause));
    release(&target);
    return status;
}

/* Closes `fd`. */
static int print_and_close(const struct target *target, int fd, target_printer *print,
                           void *context)
{
    enum { BUFFER_BYTES = 256 * 1024 };
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_pipe, on_size;
    FILE *out = fdopen(fd, "w");
    char *buffer = alloc_array(BUFFER_BYTES, 1);

    if (!out)
        alloc_fail();
    setvbuf(out, buffer, _IOFBF, BUFFER_BYTES);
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
    free(buffer);
    return status;
}

static int open_for_printing(struct target *target)
{
    if (inspect(target))
        return -1;
    if (target->descriptor >= 0)
        return share_descriptor(target, false);
    return target->is_stream ? open_stream(target) : check_kind(target) ? -1 : open_draft(target);
}

int target_print(const struct output *output, target_printer *print, void *context,
                 struct error *error)
{
    struct target target = target_of(output, error);
    int fd = open_for_printing(&target);
    int status = fd < 0 ? -1 : print_and_close(&target, fd, print, context);

    if (status == 0 && target.draft.source)
        status = adopt_draft(&target);
    release(&target);
    return status;
}

/* A pipe is not opened, since its reader would take the close for the end. */
int target_check(const struct output *output, struct error *error)
{
    static const char trial[4096];
    struct target target = target_of(output, error);
    int status = inspect(&target) ? -1 : check_kind(&target);

    if (status == 0 && !target.is_stream && target.descriptor < 0)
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
