#include "tool/launch/keeper.h"

#include "common/base/syscall.h"
#include "common/stream/layout.h"
#include "tool/launch/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <unistd.h>

enum { ROUND_NS = 250000000 };

/* Any process of the run can write to the file, so nothing in it is trusted. */
static void answer_requests(struct shelf *shelf)
{
    struct raw_run *run = shelf->folder->run;
    uint64_t offset = atomic_exchange(&run->keeper.requests, 0);

    for (uint64_t most = run->claimed / RAW_GRANULE; offset && most > 0; most--) {
        union {
            struct raw_request request;
            char bytes[sizeof(struct raw_request) + PATH_MAX];
        } read = {0};

        if (pread(shelf->folder->file, &read, sizeof read - 1, (off_t)offset) <= 0 ||
            read.request.build.id_size > RAW_BUILD_ID_BYTES || read.request.earlier == offset)
            return;
        shelf_take(shelf, &read.request);
        offset = read.request.earlier;
    }
}

static void *keep(void *context)
{
    struct keeper *keeper = context;
    struct raw_keeper *shared = &keeper->shelf.folder->run->keeper;
    uint64_t round_ns = clock_now_ns(CLOCK_MONOTONIC) + ROUND_NS;

    for (;;) {
        uint32_t asked = shared->asked;
        bool is_last = keeper->must_stop;

        answer_requests(&keeper->shelf);
        shared->is_absent = is_last;
        if (atomic_exchange(&shared->answered, asked) != asked)
            SYSCALL(futex, &shared->answered, FUTEX_WAKE, INT_MAX);
        if (is_last)
            return NULL;
        if (clock_now_ns(CLOCK_MONOTONIC) >= round_ns) {
            raw_folder_make_room(keeper->shelf.folder);
            shelf_review(&keeper->shelf);
            round_ns = clock_now_ns(CLOCK_MONOTONIC) + ROUND_NS;
        }
        SYSCALL(futex, &shared->asked, FUTEX_WAIT, asked, &(struct timespec){.tv_nsec = ROUND_NS});
    }
}

void keeper_prepare(struct raw_run *run)
{
    run->keeper.pid = getpid();
}

void keeper_start(struct keeper *keeper, const struct raw_folder *folder, const char *program,
                  bool keeps_sources)
{
    shelf_init(&keeper->shelf, folder, program, &keeper->must_stop);
    keeper->shelf.keeps_sources = keeps_sources;
    keeper->is_running = pthread_create(&keeper->thread, NULL, keep, keeper) == 0;
    if (!keeper->is_running)
        folder->run->keeper.is_absent = true;
}

void keeper_stop(struct keeper *keeper, struct kept_files *held)
{
    struct raw_keeper *shared = &keeper->shelf.folder->run->keeper;

    keeper->must_stop = true;
    shared->asked++;
    SYSCALL(futex, &shared->asked, FUTEX_WAKE, 1);
    if (keeper->is_running)
        pthread_join(keeper->thread, NULL);
    shelf_close(&keeper->shelf, held);
}
