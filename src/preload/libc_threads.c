/* Brings in the threads that glibc starts for itself: for asynchronous I/O and look-ups, and for
 * SIGEV_THREAD. It calls its own pthread_create directly, so before a process first needs such a
 * thread, all those calls are aimed here, in the process's own copy of their pages. So
 * are the calls in which those threads do the asynchronous I/O. */
#include "preload/branches_x86_64.h"
#include "preload/loader_x86_64.h"
#include "preload/next.h"
#include "preload/patch.h"
#include "preload/threads.h"
#include "preload/timed.h"
#include "runtime/core/once.h"
#include "runtime/core/recording.h"
#include "runtime/sampler/tick_trigger.h"

#include <errno.h>
#include <mqueue.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

NEXT(pthread_create);

static __typeof__(pthread_create) *libcs_create;

/* The thread that hands out timers' notifications waits for the signal that samples come by. */
static bool must_keep_its_mask(const pthread_attr_t *attributes)
{
    sigset_t mask;

    return attributes && pthread_attr_getsigmask_np(attributes, &mask) == 0 &&
           (mask.__val[0] >> (__SIGRTMIN - 1) & 1);
}

static int create_for_libc(pthread_t *id, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument)
{
    bool is_from_thrd_create = (intptr_t)attributes == -1; /* which has a stand-in of its own */

    if (is_from_thrd_create || must_keep_its_mask(attributes))
        return libcs_create(id, attributes, routine, argument);
    return threads_create(libcs_create, id, attributes, routine, argument);
}

#define FOR_AIO(name, label, kind, parameters, arguments)                                    \
    NEXT(name);                                                                              \
    static __typeof__(name) *libcs_##name;                                                   \
    static ssize_t name##_for_aio parameters                                                 \
    {                                                                                        \
        TIMED(label, kind, file, libcs_##name arguments, result > 0 ? (uint64_t)result : 0); \
        return result;                                                                       \
    }

// clang-format off
FOR_AIO(pread, "aio_read", WAIT_READ, (int file, void *data, size_t size, off_t at),
        (file, data, size, at))
FOR_AIO(pwrite, "aio_write", WAIT_WRITE, (int file, const void *data, size_t size, off_t at),
        (file, data, size, at))
FOR_AIO(read, "aio_read", WAIT_READ, (int file, void *data, size_t size), (file, data, size))
FOR_AIO(write, "aio_write", WAIT_WRITE, (int file, const void *data, size_t size),
        (file, data, size))
FOR_AIO(fsync, "aio_fsync", WAIT_SYNC, (int file), (file))
FOR_AIO(fdatasync, "aio_fsync", WAIT_SYNC, (int file), (file))
// clang-format on

struct stretch {
    uint8_t *start, *end;
};

/* Takes from `room` for a jump, if a call cannot reach. */
static void aim(struct stretch within, uintptr_t target, uintptr_t stand_in, struct stretch *room)
{
    uint8_t *jump = NULL;

    for (uint8_t *code = within.start; code + BRANCH_BYTES <= within.end; code++) {
        if (!is_branch_to(code, target) || branch_aim(code, stand_in))
            continue;
        if (!jump && room->start + FAR_JUMP_BYTES <= room->end) {
            write_far_jump(jump = room->start, stand_in);
            room->start += FAR_JUMP_BYTES;
        }
        if (jump)
            branch_aim(code, (uintptr_t)jump);
    }
}

/* The function that serves requests is libc's only caller of fdatasync. Other callers of the rest,
 * such as stdio, are counted elsewhere. Empty if it is not found. */
static struct stretch find_aio_worker(struct stretch all)
{
    enum { REACH = 1024 };
    uintptr_t landmark = (uintptr_t)next_in_libc(&next_fdatasync);

    for (uint8_t *code = all.start + REACH; code + REACH <= all.end; code++)
        if (is_branch_to(code, landmark))
            return (struct stretch){code - REACH, code + REACH};
    return (struct stretch){all.start, all.start};
}

#define AIM_FOR_AIO(name)                                                                          \
    aim(worker, (uintptr_t)(libcs_##name = next_in_libc(&next_##name)), (uintptr_t)name##_for_aio, \
        &room)

/* The rest of the segment's last page is free. */
static void aim_calls_in(uint8_t *start, uint8_t *end, const struct patch *patch)
{
    struct stretch all = {start, end}, room = {end, (uint8_t *)patch->end};
    struct stretch worker = find_aio_worker(all);

    aim(all, (uintptr_t)libcs_create, (uintptr_t)create_for_libc, &room);
    AIM_FOR_AIO(pread);
    AIM_FOR_AIO(pwrite);
    AIM_FOR_AIO(read);
    AIM_FOR_AIO(write);
    AIM_FOR_AIO(fsync);
    AIM_FOR_AIO(fdatasync);
}

static void aim_calls(void)
{
    const struct link_map *libc = next_libc().map;
    struct patch patch;

    libcs_create = next_in_libc(&next_pthread_create);
    for (const Elf64_Phdr *segment = NULL; (segment = segment_after(libc, PT_LOAD, segment));) {
        uint8_t *start = (uint8_t *)(libc->l_addr + segment->p_vaddr);

        if ((segment->p_flags & PF_X) && patch_begin(&patch, libc, start)) {
            aim_calls_in(start, start + segment->p_filesz, &patch);
            patch_end(&patch);
        }
    }
}

static void *expect_threads_if(bool may_start_one, struct next *next)
{
    static struct once once;

    if (may_start_one && is_recording())
        run_once(&once, aim_calls);
    return next_address(next);
}

#define STARTS_THREADS(name)                          \
    NEXT(name);                                       \
    HOOK void *before_##name(void)                    \
    {                                                 \
        return expect_threads_if(true, &next_##name); \
    }                                                 \
    STAND_BEFORE(name, before_##name)

STARTS_THREADS(aio_read);
STARTS_THREADS(aio_read64);
STARTS_THREADS(aio_write);
STARTS_THREADS(aio_write64);
STARTS_THREADS(aio_fsync);
STARTS_THREADS(aio_fsync64);
STARTS_THREADS(lio_listio);
STARTS_THREADS(lio_listio64);
STARTS_THREADS(getaddrinfo_a);

NEXT(mq_notify);
NEXT(timer_create);

static bool notifies_by_thread(const struct sigevent *event)
{
    return event && event->sigev_notify == SIGEV_THREAD;
}

INTERPOSED int mq_notify(mqd_t queue, const struct sigevent *event)
{
    expect_threads_if(notifies_by_thread(event), &next_mq_notify);
    return REAL(mq_notify)(queue, event);
}

INTERPOSED int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    int saved_errno = errno, result;

    expect_threads_if(notifies_by_thread(event), &next_timer_create);
    while ((result = REAL(timer_create)(clock, event, timer)) != 0 && errno == EAGAIN &&
           tick_trigger_give_way())
        errno = saved_errno;
    return result;
}
