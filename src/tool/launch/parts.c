#include "tool/launch/parts.h"

#include "common/base/alloc.h"
#include "common/stream/rank.h"
#include "tool/result/draft.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 16, TICKET_FIELDS = 5 };

char *parts_path(const char *folder, uint32_t number, const char *kind)
{
    return alloc_format("%s/%u.%s", folder, number, kind);
}

uint64_t file_changed_ns(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return 0;
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
}

bool parts_has(const char *folder, uint32_t number, const char *kind)
{
    char *path = parts_path(folder, number, kind);
    bool exists = access(path, F_OK) == 0;

    free(path);
    return exists;
}

bool parts_put(const char *folder, uint32_t number, const char *kind, const char *bytes,
               size_t size)
{
    char *path = parts_path(folder, number, kind);
    struct draft draft = {0};
    int file = draft_open(&draft, path, 0666);
    int cause = file < 0 ? errno : 0;

    if (file >= 0) {
        errno = ENOSPC; /* for a short write */
        cause = write(file, bytes, size) == (ssize_t)size ? 0 : errno;
        cause = close(file) == 0 ? cause : errno;
        cause = cause ? cause : draft_adopt(&draft, path, false);
    }
    draft_end(&draft);
    free(path);
    errno = cause;
    return cause == 0;
}

size_t parts_get(const char *folder, uint32_t number, const char *kind, char *bytes, size_t room)
{
    char *path = parts_path(folder, number, kind);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = file < 0 ? 0 : read(file, bytes, room - 1);

    if (file >= 0)
        close(file);
    free(path);
    size = size < 0 ? 0 : size;
    bytes[size] = '\0';
    return (size_t)size;
}

void parts_delete(const char *folder, uint32_t number, const char *kind)
{
    char *path = parts_path(folder, number, kind);

    unlink(path);
    free(path);
}

/* What follows "NUMBER." in the name; empty if it does not start so. */
static const char *split_name(const char *name, uint32_t *number)
{
    char *end;

    *number = (uint32_t)strtoul(name, &end, 10);
    return isdigit((unsigned char)*name) && *end == '.' ? end + 1 : "";
}

/* A script may record several programs in turn, and one rank may be ahead of the others. So this
 * is the oldest of the job's folders that lacks the rank, or else a new one. */
static char *choose_folder(const char *place, const char *prefix, uint32_t rank)
{
    uint32_t lacking = UINT32_MAX, last = 0, turn;
    DIR *listing = opendir(place);

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 ||
            strcmp(split_name(entry->d_name + strlen(prefix), &turn), "parts") != 0)
            continue;
        char *folder = alloc_format("%s/%s", place, entry->d_name);
        if (turn < lacking && !parts_has(folder, rank, PARTS_TICKET))
            lacking = turn;
        last = turn > last ? turn : last;
        free(folder);
    }
    if (listing)
        closedir(listing);
    return alloc_format("%s/%s%u.parts", place, prefix, lacking < UINT32_MAX ? lacking : last + 1);
}

/* The fields each end with a NUL. */
static bool put_ticket(const char *folder, const struct ticket *ticket)
{
    char text[2 * PATH_MAX];
    int size =
        snprintf(text, sizeof text, "%u%c%s%c%s%c%s%c%s", ticket->size, 0, ticket->host, 0,
                 ticket->raw_folder, 0, ticket->target, 0, ticket->is_fresh ? "fresh" : "replace");

    errno = ENAMETOOLONG;
    return size < (int)sizeof text &&
           parts_put(folder, ticket->rank, PARTS_TICKET, text, (size_t)size + 1);
}

char *parts_join(const char *place, uint64_t job_id, const struct ticket *ticket,
                 struct error *error)
{
    char prefix[64];

    snprintf(prefix, sizeof prefix, "sonde-job-%016" PRIx64 "-", job_id);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char *folder = choose_folder(place, prefix, ticket->rank);

        if ((mkdir(folder, 0777) == 0 || errno == EEXIST) && put_ticket(folder, ticket))
            return folder;
        int cause = errno;
        error_set(error, "cannot write rank %u's part in '%s': %s", ticket->rank, folder,
                  strerror(cause));
        free(folder);
        if (cause != ENOENT && cause != EEXIST)
            break;
    }
    return NULL;
}

void parts_withdraw(const char *folder, uint32_t rank)
{
    parts_delete(folder, rank, PARTS_TICKET);
    rmdir(folder);
}

bool parts_count(const char *folder, struct census *census)
{
    DIR *listing = opendir(folder);
    uint32_t rank;

    *census = (struct census){0};
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *kind = split_name(entry->d_name, &rank);

        census->tickets += strcmp(kind, PARTS_TICKET) == 0;
        census->saving += strcmp(kind, PARTS_SAVING) == 0;
        census->saved += strcmp(kind, PARTS_RESULT) == 0;
    }
    closedir(listing);
    return true;
}

static void read_ticket(const char *folder, uint32_t rank, struct tickets *tickets)
{
    char text[2 * PATH_MAX];
    size_t length = parts_get(folder, rank, PARTS_TICKET, text, sizeof text), at = 0;
    const char *fields[TICKET_FIELDS];

    for (int i = 0; i < TICKET_FIELDS; i++) {
        if (at >= length)
            return;
        fields[i] = arena_string(&tickets->text, text + at);
        at += strlen(text + at) + 1;
    }
    unsigned long size = strtoul(fields[0], NULL, 10);
    if (rank >= size || size > RAW_MOST_RANKS || !*fields[3] || strchr(fields[3], '/'))
        return;
    char *path = parts_path(folder, rank, PARTS_TICKET);
    VEC_PUSH(&tickets->all,
             (struct ticket){rank, (uint32_t)size, fields[1], fields[2], fields[3],
                             strcmp(fields[4], "replace") != 0, file_changed_ns(path)});
    free(path);
}

static int by_rank(const void *left, const void *right)
{
    return COMPARE(((const struct ticket *)left)->rank, ((const struct ticket *)right)->rank);
}

struct tickets parts_read_tickets(const char *folder)
{
    struct tickets tickets = {0};
    DIR *listing = opendir(folder);
    uint32_t rank;

    if (!listing)
        return tickets;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(split_name(entry->d_name, &rank), PARTS_TICKET) == 0)
            read_ticket(folder, rank, &tickets);
    closedir(listing);
    VEC_SORT(&tickets.all, by_rank);
    return tickets;
}

void tickets_free(struct tickets *tickets)
{
    VEC_FREE(&tickets->all);
    arena_free(&tickets->text);
}

void parts_finish_removing(const char *doomed)
{
    DIR *listing = opendir(doomed);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(doomed);
}

/* Renamed first, so that no rank takes the emptying folder for a new one. */
void parts_remove(const char *folder)
{
    char *doomed = alloc_format("%s" PARTS_DOOMED "%d", folder, getpid());

    if (rename(folder, doomed) == 0)
        parts_finish_removing(doomed);
    free(doomed);
}
