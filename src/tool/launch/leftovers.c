#include "tool/launch/leftovers.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/launch/abandoned.h"
#include "tool/launch/gather.h"
#include "tool/launch/save.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A launcher may return while the ranks that it has killed are still dying. */
enum { DYING_LOOKS = 10, DYING_PAUSE_US = 20000 };

static void say(const struct error *error)
{
    fputs("sonde: ", stderr);
    plain_write_lines(stderr, error->message);
    fputc('\n', stderr);
}

static bool is_alive(const struct ticket *ticket)
{
    enum run_state state = ticket_is_local(ticket) ? run_state_at(ticket->raw_folder) : RUN_EMPTY;

    return state == RUN_RECORDING || state == RUN_ORPHANED;
}

static bool is_running(const struct tickets *tickets)
{
    int looks = 0;

    VEC_EACH(ticket, &tickets->all) {
        for (; is_alive(ticket); usleep(DYING_PAUSE_US))
            if (++looks > DYING_LOOKS)
                return true;
    }
    return false;
}

static int rescue(const char *folder, const struct ticket *ticket, struct error *error)
{
    struct raw_folder raw;
    struct profile profile = {0};
    int status = 0;

    if (!ticket_is_local(ticket) || raw_folder_open(&raw, ticket->raw_folder, error))
        return 0;
    if (raw.is_busy) {
        status = error_set(error, "another sonde is saving the job in '%s'", folder);
    } else if (raw.run && raw.run->rank.size && raw.run->rank.number == ticket->rank) {
        struct destination part = {parts_path(folder, ticket->rank, PARTS_RESULT), false};

        if (run_state_of(&raw) != RUN_EMPTY && !parts_has(folder, ticket->rank, PARTS_RESULT))
            status =
                save_folder(&raw, &(struct save_options){.quiet = true}, &part, &profile, error);
        status = status ? status : raw_folder_remove(&raw, error);
        free(part.path);
    } else if (run_state_of(&raw) == RUN_EMPTY) {
        status = raw_folder_remove(&raw, error);
    }
    profile_free(&profile);
    raw_folder_close(&raw);
    return status;
}

static int settle(const char *folder, const struct tickets *tickets, struct error *error)
{
    struct census census;

    if (is_running(tickets))
        return error_set(error, "the job in '%s' is still running, and has no result yet", folder);
    VEC_EACH(ticket, &tickets->all)
        if (rescue(folder, ticket, error))
            return -1;
    if (gather_parts(&(struct gathering){.folder = folder, .is_late = true}, error))
        return -1;
    if (parts_count(folder, &census) && census.saved == 0)
        return error_set(error,
                         "no rank of the job in '%s' has saved its part. If it was killed, run "
                         "'sonde report' on its hosts, such as %s",
                         folder, tickets->all.items[0].host);
    return 0;
}

/* With NULL, whether it has any. A default name may have had a number put before its suffix. */
static bool has_target(const struct tickets *tickets, const char *name)
{
    VEC_EACH(ticket, &tickets->all) {
        size_t stem = (size_t)(strchrnul(ticket->target, '.') - ticket->target);

        if (!name || strcmp(ticket->target, name) == 0 ||
            (ticket->is_fresh && strncmp(ticket->target, name, stem + 1) == 0))
            return true;
    }
    return false;
}

static bool is_own_folder(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

static void settle_if_wanted(const char *folder, const char *name)
{
    struct tickets tickets = parts_read_tickets(folder);
    struct error error;

    if (!tickets.all.count)
        rmdir(folder); /* a rank that is just joining makes it again */
    else if (has_target(&tickets, name) && settle(folder, &tickets, &error))
        say(&error);
    tickets_free(&tickets);
}

void leftovers_settle(const char *path)
{
    const char *name = path ? basename(path) : NULL;
    char *place = path ? alloc_format("%.*s", (int)(name - path), path) : alloc_string("");
    DIR *listing = opendir(*place ? place : ".");

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        bool is_doomed = fnmatch(PARTS_PATTERN PARTS_DOOMED "[0-9]*", entry->d_name, 0) == 0;

        if (!is_doomed && fnmatch(PARTS_PATTERN, entry->d_name, 0) != 0)
            continue;
        char *folder = alloc_format("%s%s", place, entry->d_name);
        if (is_doomed && is_own_folder(folder))
            parts_finish_removing(folder);
        else if (is_own_folder(folder))
            settle_if_wanted(folder, name);
        free(folder);
    }
    if (listing)
        closedir(listing);
    free(place);
}
