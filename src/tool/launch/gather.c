#include "tool/launch/gather.h"

#include "common/base/alloc.h"
#include "tool/launch/destination.h"
#include "tool/render/first_screen.h"
#include "tool/result/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CLAIM "claim"
#define RECEIPT "receipt"

/* A merger touches its claim after each part. */
enum { CLAIM_STALE_S = 120 };

/* The ranks that share an output. */
struct group {
    const struct ticket *tickets;
    size_t count;
    uint32_t saved;
    uint64_t started_ns, ended_ns; /* by the file system's clock */
    bool has_remote_gap, has_local_gap;
};

static const char *own_host(void)
{
    static char host[HOST_NAME_MAX + 1];

    gethostname(host, sizeof host - 1);
    return host;
}

bool ticket_is_local(const struct ticket *ticket)
{
    return strcmp(ticket->host, own_host()) == 0;
}

static bool claim_is_stale(const char *folder, uint32_t number)
{
    char text[32 + HOST_NAME_MAX], *host;
    char *path = parts_path(folder, number, CLAIM);
    time_t touched = (time_t)(file_changed_ns(path) / 1000000000);

    free(path);
    parts_get(folder, number, CLAIM, text, sizeof text);
    pid_t pid = (pid_t)strtol(text, &host, 10);
    if (pid > 0 && *host && strcmp(host + 1, own_host()) == 0 && kill(pid, 0) && errno == ESRCH)
        return true;
    return time(NULL) - touched > CLAIM_STALE_S;
}

/* Returns the claim's path, or NULL with errno EEXIST if another has it. A dead merger's claim is
 * not deleted but outbid, so that only one can take over. */
static char *claim_folder(const char *folder)
{
    char text[32 + HOST_NAME_MAX];
    int size = snprintf(text, sizeof text, "%d %s", getpid(), own_host());

    for (uint32_t number = 0;; number++) {
        if (parts_put(folder, number, CLAIM, text, (size_t)size))
            return parts_path(folder, number, CLAIM);
        if (errno != EEXIST)
            return NULL;
        if (!claim_is_stale(folder, number)) {
            errno = EEXIST;
            return NULL;
        }
    }
}

/* Default names differ when ranks run different programs; they take the lowest rank's. */
static int compare_outputs(const struct ticket *a, const struct ticket *b)
{
    return a->is_fresh || b->is_fresh ? COMPARE(a->is_fresh, b->is_fresh)
                                      : strcmp(a->target, b->target);
}

static int by_output(const void *left, const void *right)
{
    const struct ticket *a = left, *b = right;
    int order = compare_outputs(a, b);

    return order ? order : COMPARE(a->rank, b->rank);
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct group group_from(const char *folder, const struct ticket *first, size_t left)
{
    struct group group = {.tickets = first};

    for (; group.count < left && compare_outputs(first, first + group.count) == 0; group.count++) {
        const struct ticket *ticket = first + group.count;
        bool is_saved = parts_has(folder, ticket->rank, PARTS_RESULT);

        group.saved += is_saved;
        group.started_ns = later(group.started_ns, ticket->written_ns);
        group.has_remote_gap |= !is_saved && !ticket_is_local(ticket);
        group.has_local_gap |= !is_saved && ticket_is_local(ticket);
    }
    return group;
}

static void describe_gaps(const char *folder, const struct group *group, struct profile *whole)
{
    struct map present = {0};

    VEC_EACH(rank, &whole->ranks)
        map_set(&present, rank->number, true);
    for (const struct ticket *t = group->tickets; t < group->tickets + group->count; t++)
        if (map_find(&present, t->rank) == NONE)
            VEC_PUSH(&whole->ranks, (struct rank){.number = t->rank,
                                                  .host = arena_string(&whole->text, t->host),
                                                  .state = RANK_MISSING});
    map_free(&present);
    if (group->has_remote_gap)
        profile_add_note(whole, NOTE_MISSING_RANKS,
                         "Ranks on other hosts have left no part in %s. If they were killed, "
                         "'sonde report' in this folder on each such host adds them.",
                         basename(folder));
    if (group->has_local_gap)
        profile_add_note(whole, NOTE_MISSING_RANKS,
                         "Some ranks ended without saving a part, and their raw data is gone.");
}

static int merge_group(const char *folder, const char *claim, struct group *group,
                       struct profile *whole, struct error *error)
{
    struct merge *merge = merge_begin(whole);
    int status = 0;

    for (size_t i = 0; i < group->count && status == 0; i++) {
        char *path = parts_path(folder, group->tickets[i].rank, PARTS_RESULT);
        uint64_t saved_ns = file_changed_ns(path);

        if (saved_ns)
            status = merge_add_file(merge, path, error);
        group->ended_ns = later(group->ended_ns, saved_ns);
        utimensat(AT_FDCWD, claim, NULL, 0);
        free(path);
    }
    merge_finish(merge);
    describe_gaps(folder, group, whole);
    return status;
}

static char *beside(const char *folder, const char *name)
{
    int length = (int)(basename(folder) - folder);
    char working[PATH_MAX];
    size_t known = getcwd(working, sizeof working) ? strlen(working) : 0;
    bool is_here = (size_t)length == known + 1 && strncmp(folder, working, known) == 0;

    return alloc_format("%.*s%s", is_here ? 0 : length, folder, name);
}

/* A receipt is what an incomplete merge leaves: its number of parts, and its result's time and
 * name. Returns that number and sets the destination, or returns 0 if there is no such result. */
static uint32_t read_receipt(const char *folder, uint32_t rank, struct destination *destination)
{
    char text[64 + NAME_MAX], *next;

    parts_get(folder, rank, RECEIPT, text, sizeof text);
    uint32_t parts = (uint32_t)strtoul(text, &next, 10);
    uint64_t changed_ns = strtoull(next, &next, 10);
    if (!parts || !*next || strchr(next, '/'))
        return 0;
    char *path = beside(folder, next + 1);
    if (file_changed_ns(path) != changed_ns) {
        free(path);
        return 0;
    }
    *destination = (struct destination){path, false};
    return parts;
}

static void write_receipt(const char *folder, const struct group *group, const char *path)
{
    char *text =
        alloc_format("%u %" PRIu64 " %s", group->saved, file_changed_ns(path), basename(path));

    parts_delete(folder, group->tickets->rank, RECEIPT);
    parts_put(folder, group->tickets->rank, RECEIPT, text, strlen(text));
    free(text);
}

/* A part that was rescued later does not say when the job ended, but its length does. */
static void date_result(const char *path, const struct group *group, const struct profile *whole)
{
    uint64_t ns = group->started_ns + whole->run.wall_ns;

    ns = later(group->started_ns, ns < group->ended_ns ? ns : group->ended_ns);
    utimensat(AT_FDCWD, path,
              (struct timespec[]){{.tv_nsec = UTIME_OMIT},
                                  {(time_t)(ns / 1000000000), (long)(ns % 1000000000)}},
              0);
}

static int save_group(const struct gathering *gathering, const char *claim, struct group *group,
                      struct error *error)
{
    const char *folder = gathering->folder;
    const struct ticket *first = group->tickets;
    struct destination destination = {0};
    struct profile whole = {0};
    uint32_t merged = read_receipt(folder, first->rank, &destination);
    int status = 0;

    if (!merged) {
        destination.path = beside(folder, first->target);
        destination.is_fresh =
            first->is_fresh ||
            (gathering->is_late && file_changed_ns(destination.path) > group->started_ns);
    }
    if (merged < group->saved) {
        status = merge_group(folder, claim, group, &whole, error) ||
                 destination_save(&destination, &whole, error);
        if (status == 0 && gathering->is_late)
            date_result(destination.path, group, &whole);
        if (status == 0)
            write_receipt(folder, group, destination.path);
        if (status == 0 && gathering->prints && first->rank == 0)
            first_screen_print(stderr, &whole, destination.path);
    }
    profile_free(&whole);
    free(destination.path);
    return -status;
}

int gather_parts(const struct gathering *gathering, struct error *error)
{
    const char *folder = gathering->folder;
    char *claim = claim_folder(folder);
    struct error cause;
    bool may_grow = false;
    int status = 0;

    if (!claim && (errno == EEXIST || errno == ENOENT))
        return 0;
    if (!claim)
        return error_set(error, "cannot merge the parts in '%s': %s", folder, strerror(errno));
    struct tickets tickets = parts_read_tickets(folder);
    VEC_SORT(&tickets.all, by_output);
    for (size_t done = 0; done < tickets.all.count && status == 0;) {
        struct group group = group_from(folder, tickets.all.items + done, tickets.all.count - done);

        status = save_group(gathering, claim, &group, &cause);
        may_grow |= group.has_remote_gap;
        done += group.count;
    }
    if (status)
        error_set(error, "%s\nThe ranks' parts are kept. To merge them: sonde merge %s -o FILE",
                  cause.message, folder);
    if (status || may_grow || !tickets.all.count)
        unlink(claim);
    else
        parts_remove(folder);
    tickets_free(&tickets);
    free(claim);
    return status;
}
