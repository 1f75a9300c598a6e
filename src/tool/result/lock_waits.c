#include "tool/result/lock_waits.h"

#include "common/base/alloc.h"
#include "tool/result/spinning.h"

#include <math.h>
#include <string.h>

/* A function cannot have held a lock if it lasts less than this share of the waits for it. */
#define HELPER_SHARE 0.1
/* Shorter waits prove nothing, since the samples may miss their holder. */
#define TELLING_NS 20e6
#define TELLING_SHARE 0.05 /* of the run */

enum { MOST_HELPER_LEVELS = 4 };

bool wait_is_for_lock(const struct program_frames *frames, const struct wait_total *wait)
{
    return wait->kind == WAIT_MUTEX || wait->kind == WAIT_RWLOCK ||
           (wait->kind == WAIT_OPENMP && strncmp(wait->call, "omp", strlen("omp")) == 0) ||
           (wait->stack != NONE && frames->is_in_lock[wait->stack]) ||
           wait_is_for_interpreter(frames->profile, wait) ||
           (frames->python_locks && frames->python_locks[wait - frames->profile->waits.items]);
}

struct frame wait_holder(const struct program_frames *frames, const struct wait_total *wait)
{
    return program_frame_at(frames, wait->holder);
}

/* By thread: how much longer its running takes for its waits for a CPU. */
static double *find_stretches(const struct profile *profile)
{
    double *stretches = alloc_array(profile->threads.count, sizeof *stretches);

    VEC_EACH(time, &profile->thread_times)
        stretches[time->thread] =
            (double)time->queued_ns / fmax(TELLING_NS, (double)(time->user_ns + time->kernel_ns));
    return stretches;
}

/* Taking a lock is no proof of holding one, but giving it back is. */
static bool takes_a_lock(const struct function *function)
{
    return strstr(function->name, "mutex_lock") || strstr(function->name, "trylock") ||
           strstr(function->name, "lock_wait") || strstr(function->name, "rdlock") ||
           strstr(function->name, "wrlock") || strcmp(function->name, "[sonde itself]") == 0;
}

/* A helper waits only at the line where it takes the lock. A function that waits at another may be
 * holding one lock while it waits for a second. */
static bool waits_at_holders_line(const struct program_frames *frames,
                                  const struct wait_total *wait)
{
    struct frame holder = wait_holder(frames, wait), waiter = program_caller(frames, wait->stack);

    return wait_is_for_lock(frames, wait) &&
           (holder.function == NONE || !frames->is_own[holder.function] ||
            memcmp(&holder, &waiter, sizeof holder) == 0);
}

/* By function: the time in it and its callees, other than that of taking locks. Recursion counts
 * again, which only keeps a function from passing for a helper. */
static double *find_durations(const struct program_frames *frames)
{
    const struct profile *profile = frames->profile;
    double *durations = alloc_array(profile->functions.count, sizeof *durations);
    double *below = alloc_array(profile->stacks.count, sizeof *below);
    double *stretches = find_stretches(profile);

    VEC_EACH(sample, &profile->samples)
        if (sample->thread != NONE && !sample_is_spinning(sample))
            below[sample->stack] += (double)sample->weight_ns * (1 + stretches[sample->thread]);
    VEC_EACH(wait, &profile->waits)
        if (wait->stack != NONE && !waits_at_holders_line(frames, wait))
            below[wait->stack] += (double)wait->blocked_ns;
    for (size_t i = profile->stacks.count; i-- > 0;) {
        struct stack stack = profile->stacks.items[i];
        const struct location *at = &profile->locations.items[stack.location];
        uint32_t holder = profile_holder(profile, stack.location);

        if (!below[i] ||
            (!frames->is_own[holder] && takes_a_lock(&profile->functions.items[holder])))
            continue;
        for (uint32_t frame = 0; frame < at->frame_count; frame++)
            durations[profile->frames.items[at->first_frame + frame].function] += below[i];
        if (stack.parent != NONE)
            below[stack.parent] += below[i];
    }
    free(stretches);
    free(below);
    return durations;
}

/* The function that would have held the lock, were it no helper. Where only a helper is known, or a
 * library's lock has no known holder, it may be the waiter's. But any waiter can be brief, so its
 * name must tell. A mutex that no other process can hold lacks a holder only by mishap, and then
 * its waiter stands in, if it `is_first` to be judged. */
static uint32_t suspect_of(const struct program_frames *frames, const struct wait_total *wait,
                           bool is_first)
{
    uint32_t holder = wait_holder(frames, wait).function;

    if (!wait_is_for_lock(frames, wait) || (holder != NONE && frames->is_own[holder]))
        return holder;
    uint32_t waiter = program_caller(frames, wait->stack).function;

    if (holder == NONE && is_first && wait->kind == WAIT_MUTEX &&
        frames->profile->processes.count == 1)
        return waiter;
    const char *name = waiter == NONE ? "" : frames->profile->functions.items[waiter].name;

    return strcasestr(name, "lock") || strcasestr(name, "guard") || strcasestr(name, "acquire")
               ? waiter
               : NONE;
}

/* By function: the longest that one thread waited for it; NULL if none waited long. */
static double *find_holding_times(const struct program_frames *frames, bool is_first)
{
    const struct profile *profile = frames->profile;
    double *longest = NULL;
    VEC(double) sums = {0};
    struct map pairs = {0};

    VEC_EACH(wait, &profile->waits) {
        uint32_t suspect = suspect_of(frames, wait, is_first);

        if (suspect == NONE || !frames->is_own[suspect])
            continue;
        uint32_t at = map_intern(&pairs, map_pair(suspect, wait->thread), (uint32_t)sums.count);
        if (at >= sums.count)
            VEC_PUSH(&sums, 0);
        sums.items[at] += (double)wait->blocked_ns;
        if (sums.items[at] < fmax(TELLING_NS, TELLING_SHARE * (double)profile->run.wall_ns))
            continue;
        longest = longest ? longest : alloc_array(profile->functions.count, sizeof *longest);
        longest[suspect] = fmax(longest[suspect], sums.items[at]);
    }
    map_free(&pairs);
    VEC_FREE(&sums);
    return longest;
}

struct program_frames lock_waits_frames(const struct profile *profile, bool no_inline)
{
    struct program_frames frames = program_frames_find(profile, no_inline);
    bool has_found = true;

    for (int level = 0; level < MOST_HELPER_LEVELS && has_found; level++) {
        double *held = find_holding_times(&frames, level == 0);
        double *durations = held ? find_durations(&frames) : NULL;

        has_found = false;
        for (size_t i = 0; held && i < profile->functions.count; i++) {
            if (durations[i] < HELPER_SHARE * held[i]) {
                frames.is_own[i] = false;
                has_found = true;
            }
        }
        if (has_found)
            program_frames_update(&frames);
        free(durations);
        free(held);
    }
    return frames;
}
