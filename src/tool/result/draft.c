#include "tool/result/draft.h"

#include "common/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAMES = 1000 };

int path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (int)(slash - path) + 1 : 0;
}

static char *passing_name(const char *path, int number)
{
    return alloc_format("%.*s.sonde-%d-%d.part", path_folder_length(path), path, getpid(), number);
}

static void forget(struct draft *draft)
{
    if (draft->is_nameless)
        close(draft->holder);
    free(draft->source);
    *draft = (struct draft){0};
}

/* Only /proc lets an ordinary user link such a file. */
static int open_nameless(struct draft *draft, const char *path, mode_t mode)
{
    char *folder = alloc_format("%.*s.", path_folder_length(path), path);
    int holder = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);

    free(folder);
    if (holder < 0)
        return -1;
    *draft = (struct draft){alloc_format("/proc/self/fd/%d", holder), true, holder};
    int file = access(draft->source, F_OK) == 0 ? fcntl(holder, F_DUPFD_CLOEXEC, 0) : -1;
    if (file < 0)
        forget(draft);
    return file;
}

/* Not mkstemp, whose mode ignores the umask and the folder's default ACL. */
int draft_open(struct draft *draft, const char *path, mode_t mode)
{
    int file = open_nameless(draft, path, mode), cause = EEXIST;

    for (int i = 0; file < 0 && cause == EEXIST && i < MOST_NAMES; i++) {
        draft->source = passing_name(path, i);
        file = open(draft->source, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        cause = errno;
        if (file < 0)
            forget(draft);
    }
    errno = cause;
    return file;
}

static int link_as(const struct draft *draft, const char *path)
{
    return linkat(AT_FDCWD, draft->source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

static int rename_as(struct draft *draft, const char *path, unsigned flags)
{
    if (renameat2(AT_FDCWD, draft->source, AT_FDCWD, path, flags) != 0)
        return errno;
    forget(draft);
    return 0;
}

/* A link replaces nothing, so the draft needs a name for a moment, in which no signal may come. */
static int replace_by_nameless(struct draft *draft, const char *path)
{
    sigset_t all, before;
    int cause = EEXIST;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    for (int i = 0; cause == EEXIST && i < MOST_NAMES; i++) {
        char *name = passing_name(path, i);

        cause = link_as(draft, name);
        if (cause == 0 && rename(name, path) != 0) {
            cause = errno;
            unlink(name);
        }
        free(name);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return cause;
}

/* Network file systems have links but not this kind of rename, and a few others have neither. */
static int add_by_named(struct draft *draft, const char *path)
{
    struct stat status;
    int cause = rename_as(draft, path, RENAME_NOREPLACE);

    if (cause == 0 || cause == EEXIST)
        return cause;
    cause = link_as(draft, path);
    /* NFS may report a link that it made as a failure. */
    if (cause == 0 || (stat(draft->source, &status) == 0 && status.st_nlink > 1))
        return 0;
    return cause == EEXIST || lstat(path, &status) == 0 ? EEXIST : rename_as(draft, path, 0);
}

int draft_adopt(struct draft *draft, const char *path, bool replaces)
{
    if (!draft->is_nameless)
        return replaces ? rename_as(draft, path, 0) : add_by_named(draft, path);
    int cause = link_as(draft, path);
    return cause == EEXIST && replaces ? replace_by_nameless(draft, path) : cause;
}

void draft_end(struct draft *draft)
{
    if (draft->source && !draft->is_nameless)
        unlink(draft->source);
    forget(draft);
}
