#include "tool/roofs/shadow.h"

#include "common/base/alloc.h"
#include "tool/launch/raw_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct shadow_answer REAL = {true, 0, -1}, PRETENDED = {false, 0, -1};

static bool is_under(const char *path, const char *folder)
{
    return strncmp(path, folder, strlen(folder)) == 0;
}

/* Devices, the kernel's files and sonde's own raw data. */
static bool is_exempt(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (raw_folder_is_name(slash + 1))
            return true;
    return is_under(path, "/proc/") || is_under(path, "/sys/") ||
           (is_under(path, "/dev/") && !is_under(path, "/dev/shm/"));
}

/* Until the next call. */
static struct shadowed *entry_of(struct shadow *shadow, const char *path)
{
    uint32_t number =
        bytes_map_intern(&shadow->numbers, path, strlen(path), (uint32_t)shadow->files.count);

    if (number == shadow->files.count)
        VEC_PUSH(&shadow->files, (struct shadowed){.path = arena_string(&shadow->text, path)});
    return &shadow->files.items[number];
}

static bool is_protected(struct shadow *shadow, const char *path)
{
    struct stat status;

    return !is_exempt(path) && lstat(path, &status) == 0 && !entry_of(shadow, path)->is_own;
}

static struct shadow_answer let_make(struct shadow *shadow, const char *path)
{
    if (!is_exempt(path))
        entry_of(shadow, path)->is_own = true;
    return REAL;
}

static bool copy_content(const char *path, int copy)
{
    int original = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t sent = -1;

    while (original >= 0 && (sent = sendfile(copy, original, NULL, INT_MAX)) > 0)
        continue;
    if (original >= 0)
        close(original);
    return sent == 0;
}

/* Sets errno if it fails. */
static bool make_copy(struct shadow *shadow, struct shadowed *file, bool is_empty)
{
    if (!shadow->folder)
        shadow->folder =
            mkdtemp(arena_format(&shadow->text, "%s/sonde-copies-XXXXXX", raw_folder_place()));
    if (!shadow->folder)
        return false;
    char *path = arena_format(&shadow->text, "%s/%td", shadow->folder, file - shadow->files.items);
    unlink(path);
    int copy = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool is_whole = copy >= 0 && (is_empty || copy_content(file->path, copy));

    if (copy >= 0)
        close(copy);
    if (!is_whole)
        unlink(path);
    file->copy = is_whole ? path : NULL;
    return is_whole;
}

static struct shadow_answer open_copy(struct shadow *shadow, const char *path, int flags)
{
    struct shadowed *file = entry_of(shadow, path);
    bool is_new = file->seems_gone;
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return REAL;
    if (!is_new && (flags & O_CREAT) && (flags & O_EXCL))
        return (struct shadow_answer){false, EEXIST, -1};
    if ((is_new || !file->copy) && !make_copy(shadow, file, is_new || (flags & O_TRUNC)))
        return (struct shadow_answer){false, errno, -1};
    file->seems_gone = false;
    int opened = open(file->copy, (flags & ~(O_CREAT | O_EXCL | O_DIRECT)) | O_CLOEXEC, 0);
    return (struct shadow_answer){false, opened < 0 ? errno : 0, opened};
}

static struct shadow_answer pretend(struct shadow *shadow, const char *path, bool seems_gone)
{
    entry_of(shadow, path)->seems_gone = seems_gone;
    return PRETENDED;
}

/* A link or a new name for a protected file would let writes reach it. */
static struct shadow_answer decide_on_two(struct shadow *shadow, const struct file_change *change)
{
    bool moves = change->deed == DEED_RENAME;

    if (is_protected(shadow, change->source))
        return moves ? pretend(shadow, change->source, true) : PRETENDED;
    if (!is_protected(shadow, change->subject))
        return let_make(shadow, change->subject);
    if (moves && entry_of(shadow, change->source)->is_own)
        remove(change->source);
    return pretend(shadow, change->subject, false);
}

struct shadow_answer shadow_decide(struct shadow *shadow, const struct file_change *change)
{
    const char *path = change->subject;

    if (change->source)
        return decide_on_two(shadow, change);
    if (!is_protected(shadow, path))
        return change->deed == DEED_MAKE || (change->flags & O_CREAT) ? let_make(shadow, path)
                                                                      : REAL;
    if (change->deed == DEED_OPEN)
        return open_copy(shadow, path, change->flags);
    if (change->deed == DEED_MAKE)
        return entry_of(shadow, path)->seems_gone ? pretend(shadow, path, false) : REAL;
    return change->deed == DEED_REMOVE ? pretend(shadow, path, true) : PRETENDED;
}

void shadow_end(struct shadow *shadow)
{
    for (size_t i = shadow->files.count; i-- > 0;) {
        const struct shadowed *file = &shadow->files.items[i];

        if (file->copy)
            unlink(file->copy);
        if (file->is_own)
            remove(file->path);
    }
    if (shadow->folder)
        rmdir(shadow->folder);
    bytes_map_free(&shadow->numbers);
    VEC_FREE(&shadow->files);
    arena_free(&shadow->text);
}
