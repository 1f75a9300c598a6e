#include "tool/roofs/shadow.h"

#include "common/base/alloc.h"
#include "tool/launch/raw_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct shadow_answer REAL = {true, 0, -1}, PRETENDED = {false, 0, -1};

static struct shadow_answer failure(int error)
{
    return (struct shadow_answer){false, error, -1};
}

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

/* Until the next call of entry_of. */
static const struct shadowed *known(const struct shadow *shadow, const char *path)
{
    static const struct shadowed untouched;
    uint32_t number = bytes_map_find(&shadow->numbers, path, strlen(path));

    return number < shadow->files.count ? &shadow->files.items[number] : &untouched;
}

/* S_IFREG and the like, or 0 if it does not exist. */
static mode_t type_of(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static bool is_protected(const struct shadow *shadow, const char *path)
{
    return !is_exempt(path) && !(shadow->folder && is_under(path, shadow->folder)) &&
           type_of(path) && !known(shadow, path)->is_own;
}

/* Where the content lies that the run sees under that name. */
static const char *content_of(const struct shadow *shadow, const char *path)
{
    const char *copy = known(shadow, path)->copy;

    return copy ? copy : path;
}

static struct shadow_answer let_make(struct shadow *shadow, const char *path)
{
    if (!is_exempt(path))
        entry_of(shadow, path)->is_own = true;
    return REAL;
}

/* Makes `path` anew, with the mode and times of `model` and, unless `is_empty`, its content. Sets
 * errno if it fails. */
static bool copy_file(const char *model, const char *path, bool is_empty)
{
    struct stat status;
    ssize_t sent = is_empty ? 0 : -1;

    unlink(path);
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int original = copy < 0 || is_empty ? -1 : open(model, O_RDONLY | O_CLOEXEC);

    if (copy < 0)
        return false;
    while (original >= 0 && (sent = sendfile(copy, original, NULL, INT_MAX)) > 0)
        continue;
    int error = errno;

    if (stat(model, &status) == 0) {
        fchmod(copy, (status.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
        futimens(copy, is_empty ? NULL : (struct timespec[]){status.st_atim, status.st_mtim});
    }
    if (original >= 0)
        close(original);
    close(copy);
    if (sent != 0)
        unlink(path);
    errno = error;
    return sent == 0;
}

/* From now on the run sees a copy of `model` as the file. If `moves`, that is `model` itself where
 * it can be. Sets errno if it fails. */
static bool make_copy(struct shadow *shadow, const char *name, const char *model, bool is_empty,
                      bool moves)
{
    struct shadowed *file = entry_of(shadow, name);
    char real[PATH_MAX];

    if (!shadow->folder && realpath(raw_folder_place(), real))
        shadow->folder = mkdtemp(arena_format(&shadow->text, "%s/sonde-copies-XXXXXX", real));
    if (!shadow->folder)
        return false;
    char *path = arena_format(&shadow->text, "%s/%td", shadow->folder, file - shadow->files.items);
    bool is_whole = (moves && rename(model, path) == 0) || copy_file(model, path, is_empty);

    file->copy = is_whole ? path : NULL;
    file->seems_gone &= !is_whole;
    shadow->differs = true;
    return is_whole;
}

static struct shadow_answer give(const char *copy, int flags)
{
    int opened = open(copy, (flags & ~(O_CREAT | O_EXCL | O_DIRECT)) | O_CLOEXEC, 0);

    return (struct shadow_answer){false, opened < 0 ? errno : 0, opened};
}

static struct shadow_answer open_copy(struct shadow *shadow, const char *path, int flags)
{
    struct shadowed file = *known(shadow, path);

    if (!file.seems_gone && type_of(content_of(shadow, path)) != S_IFREG)
        return REAL;
    if (!file.seems_gone && (flags & O_CREAT) && (flags & O_EXCL))
        return failure(EEXIST);
    if (!file.copy && !make_copy(shadow, path, path, file.seems_gone || (flags & O_TRUNC), false))
        return failure(errno);
    return give(content_of(shadow, path), flags);
}

static struct shadow_answer truncate_copy(struct shadow *shadow, const char *path, off_t length)
{
    struct shadow_answer answer = open_copy(shadow, path, O_WRONLY | (length ? 0 : O_TRUNC));

    if (answer.file < 0)
        return answer;
    int error = ftruncate(answer.file, length) == 0 ? 0 : errno;

    close(answer.file);
    return failure(error);
}

static struct shadow_answer look(const struct shadow *shadow, const struct file_change *change)
{
    const char *copy = known(shadow, change->subject)->copy;

    /* The kernel hands over no descriptor that is only a path. */
    return !copy || change->deed == DEED_CHECK ? REAL : give(copy, change->flags & ~O_PATH);
}

static struct shadow_answer pretend(struct shadow *shadow, const char *path, bool seems_gone)
{
    struct shadowed *file = entry_of(shadow, path);

    if (file->copy)
        unlink(file->copy);
    file->copy = NULL;
    file->seems_gone = seems_gone;
    shadow->differs = true;
    return PRETENDED;
}

/* What the run has made in a folder is still its own under the folder's new name. */
static void follow_folder(struct shadow *shadow, const char *source, const char *subject)
{
    size_t length = strlen(source);

    for (size_t i = 0, count = shadow->files.count; i < count; i++) {
        struct shadowed file = shadow->files.items[i];

        if (file.is_own && is_under(file.path, source) && file.path[length] == '/')
            let_make(shadow, arena_format(&shadow->text, "%s%s", subject, file.path + length));
    }
}

/* The run's own folder takes the place of a protected one, entry by entry. */
static void move_entries(struct shadow *shadow, const char *source, const char *subject)
{
    DIR *listing = opendir(source);

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        struct file_change move = {
            .deed = DEED_RENAME,
            .subject = arena_format(&shadow->text, "%s/%s", subject, entry->d_name),
            .source = arena_format(&shadow->text, "%s/%s", source, entry->d_name)};

        if (shadow_decide(shadow, &move).is_real)
            rename(move.source, move.subject);
    }
    if (listing)
        closedir(listing);
}

/* A link or a new name for a protected file would let writes reach it, so the name gets a copy. */
static struct shadow_answer give_name(struct shadow *shadow, const struct file_change *change)
{
    const char *source = change->source, *subject = change->subject;
    const char *content = content_of(shadow, source);
    bool moves = change->deed == DEED_RENAME, moves_own = moves && known(shadow, source)->is_own;
    bool is_plain = type_of(content) == S_IFREG || (!moves && is_exempt(content));

    if (!is_protected(shadow, subject)) {
        let_make(shadow, subject);
        return is_plain && !copy_file(content, subject, false) ? failure(errno) : PRETENDED;
    }
    if (is_plain)
        return make_copy(shadow, subject, content, false, moves_own) ? PRETENDED : failure(errno);
    if (moves_own && type_of(source) == S_IFDIR && type_of(subject) == S_IFDIR)
        move_entries(shadow, source, subject);
    return pretend(shadow, subject, false);
}

static struct shadow_answer decide_on_two(struct shadow *shadow, const struct file_change *change)
{
    const char *source = change->source, *subject = change->subject;
    bool moves = change->deed == DEED_RENAME;

    if (known(shadow, source)->seems_gone || !type_of(source))
        return failure(ENOENT);
    if ((!moves || (change->flags & RENAME_NOREPLACE)) && type_of(subject) &&
        !known(shadow, subject)->seems_gone)
        return failure(EEXIST);
    if (strcmp(source, subject) == 0)
        return PRETENDED;
    if (!is_protected(shadow, source) && !is_protected(shadow, subject)) {
        if (type_of(source) == S_IFDIR)
            follow_folder(shadow, source, subject);
        if (change->flags & RENAME_EXCHANGE)
            follow_folder(shadow, subject, source);
        return let_make(shadow, subject);
    }
    /* As a file system answers that cannot do these. */
    if (change->flags & RENAME_EXCHANGE)
        return failure(EINVAL);
    if (is_exempt(subject))
        return failure(EXDEV);
    struct shadow_answer answer = give_name(shadow, change);

    if (moves && !answer.error && is_protected(shadow, source))
        pretend(shadow, source, true);
    else if (moves && !answer.error && known(shadow, source)->is_own)
        remove(source);
    return answer;
}

struct shadow_answer shadow_decide(struct shadow *shadow, const struct file_change *change)
{
    const char *path = change->subject;
    bool makes = change->deed == DEED_MAKE || (change->flags & (O_CREAT | O_PATH)) == O_CREAT;
    bool seems_gone = known(shadow, path)->seems_gone;

    if (change->source)
        return decide_on_two(shadow, change);
    if (seems_gone && !makes)
        return failure(ENOENT);
    if (deed_only_looks(change->deed, change->flags))
        return look(shadow, change);
    if (!is_protected(shadow, path))
        return makes ? let_make(shadow, path) : REAL;
    if (change->deed == DEED_OPEN)
        return open_copy(shadow, path, change->flags);
    if (change->deed == DEED_TRUNCATE)
        return truncate_copy(shadow, path, change->length);
    if (change->deed == DEED_MAKE)
        return seems_gone ? pretend(shadow, path, false) : REAL;
    return change->deed == DEED_REMOVE ? pretend(shadow, path, true) : PRETENDED;
}

static int contents_first(const void *a, const void *b)
{
    return strcmp(((const struct shadowed *)b)->path, ((const struct shadowed *)a)->path);
}

void shadow_end(struct shadow *shadow)
{
    VEC_SORT(&shadow->files, contents_first);
    VEC_EACH(file, &shadow->files) {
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
