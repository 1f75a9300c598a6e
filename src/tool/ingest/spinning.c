#include "tool/ingest/spinning.h"

#include "common/base/alloc.h"
#include "common/isa/pause_x86_64.h"
#include "tool/result/lock_waits.h"
#include "tool/result/spinning.h"

#include <string.h>

struct verdict {
    bool is_known, spins;
    uint32_t stack; /* with its marker */
};

struct marking {
    struct stacks *stacks;
    struct profile *profile;
    struct program_frames frames;
    struct map lock_calls; /* the locations that wait for OpenMP's locks */
    struct map workers;    /* OpenBLAS's functions that yield while they are idle */
    struct map pauses;     /* places in stored code: a pause instruction, and the one after it */
    struct map pausers;    /* the functions that have one */
};

static const struct function *function_at(const struct profile *profile, uint32_t stack)
{
    return &profile->functions
                .items[profile_holder(profile, profile->stacks.items[stack].location)];
}

static bool is_own(const struct marking *marking, uint32_t stack)
{
    uint32_t location = marking->profile->stacks.items[stack].location;

    return marking->frames.is_own[program_frame_at(&marking->frames, location).function];
}

static struct verdict mark(struct marking *marking, enum spin spin, uint32_t caller)
{
    uint32_t marker = stacks_label(marking->stacks, spin_marker(spin), FUNCTION_MARKER);

    return (struct verdict){true, true, stacks_child(marking->stacks, caller, marker)};
}

static struct verdict judge_openmp(struct marking *marking, uint32_t stack)
{
    const struct profile *profile = marking->profile;
    const char *entry = ""; /* the outermost function of the run time */

    if (marking->frames.innermost[stack] == NONE)
        return mark(marking, SPIN_OPENMP_IDLE, NONE);
    for (; !is_own(marking, stack); stack = profile->stacks.items[stack].parent)
        entry = function_at(profile, stack)->name;
    if (map_find(&marking->lock_calls, profile->stacks.items[stack].location) != NONE ||
        strstr(entry, "critical") || strstr(entry, "_lock") || strstr(entry, "ordered"))
        return mark(marking, SPIN_OPENMP_LOCK, stack);
    return mark(marking, strstr(entry, "task") ? SPIN_OPENMP_TASKS : SPIN_OPENMP_BARRIER, stack);
}

static bool is_call_of(const struct marking *marking, uint32_t stack, const char *name)
{
    return !is_own(marking, stack) && strstr(function_at(marking->profile, stack)->name, name);
}

/* The stub is in the caller's object, and runs in each round of the wait. */
static bool is_yield(const struct marking *marking, uint32_t stack)
{
    return is_call_of(marking, stack, "sched_yield") ||
           strcmp(function_at(marking->profile, stack)->name, "sched_yield@plt") == 0;
}

static bool is_openblas(const struct profile *profile, uint32_t stack)
{
    return stack != NONE &&
           strstr(profile->objects.items[function_at(profile, stack)->object].path, "openblas");
}

/* A worker's own loop yields only while it has no job. */
static bool is_openblas_worker(const struct marking *marking, uint32_t stack)
{
    if (!is_openblas(marking->profile, stack))
        return false;
    uint32_t parent = marking->profile->stacks.items[stack].parent;

    return parent == NONE || marking->frames.innermost[parent] == NONE;
}

/* libgomp also waits where no wrapper sees it, as for a team to gather, in functions that do
 * nothing else. Any other function keeps its samples, since it may do more than spin. */
static struct verdict judge_pause(struct marking *marking, uint32_t stack)
{
    const struct profile *profile = marking->profile;
    uint32_t location = profile->stacks.items[stack].location;
    const struct location *at = &profile->locations.items[location];

    if (strncmp(profile->objects.items[at->object].name, "libgomp", strlen("libgomp")) == 0 &&
        map_find(&marking->pausers, profile_holder(profile, location)) != NONE)
        return judge_openmp(marking, stack);
    bool pauses = map_find(&marking->pauses, raw_frame_make(at->object, at->address)) != NONE &&
                  !marking->frames.is_in_lock[stack];

    return (struct verdict){true, pauses, stack};
}

static struct verdict judge_other(struct marking *marking, uint32_t stack)
{
    const struct profile *profile = marking->profile;
    struct stack leaf = profile->stacks.items[stack];

    if (is_call_of(marking, stack, "pthread_spin_lock"))
        return mark(marking, SPIN_LOCK, leaf.parent);
    if (map_find(&marking->workers, profile_holder(profile, leaf.location)) != NONE)
        return mark(marking, SPIN_OPENBLAS_IDLE, NONE);
    if (!is_yield(marking, stack))
        return judge_pause(marking, stack);
    if (is_openblas_worker(marking, leaf.parent))
        return mark(marking, SPIN_OPENBLAS_IDLE, NONE);
    return mark(marking, is_openblas(profile, leaf.parent) ? SPIN_OPENBLAS : SPIN_YIELD,
                leaf.parent);
}

static void find_pauses(struct marking *marking, const struct code *code)
{
    struct stretch stretch = {code->address, code->bytes, code->size};
    uint32_t object = marking->profile->functions.items[code->function].object;

    if (!isa_may_pause(&stretch))
        return;
    for (size_t offset = 0; offset < code->size;) {
        struct step step = isa_step(&stretch, offset);

        if (isa_is_pause(&step)) {
            map_set(&marking->pausers, code->function, true);
            map_set(&marking->pauses, raw_frame_make(object, step.address), true);
            map_set(&marking->pauses, raw_frame_make(object, step.address + step.size), true);
        }
        offset += step.size;
    }
}

static void find_places(struct marking *marking)
{
    const struct profile *profile = marking->profile;

    VEC_EACH(wait, &profile->waits)
        if (wait->kind == WAIT_OPENMP && wait->stack != NONE &&
            wait_is_for_lock(&marking->frames, wait))
            map_set(&marking->lock_calls, profile->stacks.items[wait->stack].location, true);
    VEC_EACH(code, &profile->code)
        find_pauses(marking, code);
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        uint32_t parent = profile->stacks.items[i].parent;

        if (is_yield(marking, i) && is_openblas_worker(marking, parent))
            map_set(&marking->workers,
                    profile_holder(profile, profile->stacks.items[parent].location), true);
    }
}

static void count_as_spinning(struct thread_time *time, const struct sample *sample)
{
    uint64_t *part_ns = sample->flags & SAMPLE_KERNEL ? &time->kernel_ns : &time->user_ns;
    uint64_t moved_ns = sample->weight_ns < *part_ns ? sample->weight_ns : *part_ns;

    *part_ns -= moved_ns;
    time->spinning_ns += moved_ns;
}

void spinning_mark(struct stacks *stacks)
{
    struct profile *profile = stacks->profile;
    struct marking marking = {
        .stacks = stacks, .profile = profile, .frames = program_frames_find(profile, false)};
    struct verdict *verdicts = alloc_array(2 * profile->stacks.count, sizeof *verdicts);
    struct map times = {0};

    find_places(&marking);
    for (uint32_t i = 0; i < profile->thread_times.count; i++)
        map_set(&times, profile->thread_times.items[i].thread, i);
    VEC_EACH(sample, &profile->samples) {
        bool is_in_openmp = sample->flags & SAMPLE_SPINNING; /* no other is flagged yet */
        struct verdict *verdict = &verdicts[2 * (size_t)sample->stack + is_in_openmp];

        if (sample->thread == NONE || sample->flags & SAMPLE_MPI)
            continue;
        if (!verdict->is_known)
            *verdict = (is_in_openmp ? judge_openmp : judge_other)(&marking, sample->stack);
        sample->stack = verdict->stack;
        if (!verdict->spins || is_in_openmp)
            continue;
        sample->flags |= SAMPLE_SPINNING;
        uint32_t time = map_find(&times, sample->thread);
        if (time != NONE)
            count_as_spinning(&profile->thread_times.items[time], sample);
    }
    map_free(&times);
    free(verdicts);
    map_free(&marking.lock_calls);
    map_free(&marking.workers);
    map_free(&marking.pauses);
    map_free(&marking.pausers);
    program_frames_free(&marking.frames);
}
