/* Looks for signs that a timed run and a counted run did different work. */
#include "common/base/alloc.h"
#include "tool/render/number.h"
#include "tool/render/words.h"
#include "tool/result/work.h"
#include "tool/roofs/join.h"

#include <string.h>

enum {
    HOT_PERCENT = 2,
    SURE_SAMPLES = 10,           /* so many do not come, or fail to come, by chance */
    MOST_INSTRUCTIONS_A_NS = 20, /* beyond any CPU */
    MOST_SLOWDOWN = 4,           /* of counting */
    MOST_SPEEDUP = 2,            /* of a second run, with warm caches or an idler machine */
    SLOWDOWN_SLACK_NS = 500000000,
    SPEEDUP_SLACK_NS = 100000000,
};

/* What each run saw of a function's machine code. */
struct sighting {
    uint64_t samples, user_ns;
    struct work work;
};

static const char *separator(const char *signs)
{
    return signs ? "; " : "";
}

static void append_ending(char **signs, const char *before, const struct run *run)
{
    words_append(signs, "%s%s %d", before,
                 run->ending == ENDING_SIGNALLED ? "signal" : "exit status", run->ending_code);
}

static void compare_number(char **signs, const char *what, size_t timed, size_t counted)
{
    if (timed != counted)
        words_append(signs, "%s%s: %zu, then %zu", separator(*signs), what, timed, counted);
}

static void compare_outlines(char **signs, const struct profile *joined,
                             const struct profile *counted)
{
    const struct run *first = &joined->run, *second = &counted->run;

    if (first->ending != second->ending || first->ending_code != second->ending_code) {
        append_ending(signs, "", first);
        append_ending(signs, ", then ", second);
    }
    compare_number(signs, "programs run", joined->processes.count, counted->processes.count);
    compare_number(signs, "threads", joined->threads.count, counted->threads.count);
    if (second->cpu_ns > MOST_SLOWDOWN * first->cpu_ns + SLOWDOWN_SLACK_NS ||
        first->cpu_ns > MOST_SPEEDUP * second->cpu_ns + SPEEDUP_SLACK_NS)
        words_append(signs, "%sCPU time: %s, then %s", separator(*signs),
                     number_duration(first->cpu_ns).text, number_duration(second->cpu_ns).text);
}

static struct sighting *sight_functions(const struct profile *joined)
{
    struct sighting *seen = alloc_array(joined->functions.count, sizeof *seen);

    VEC_EACH(sample, &joined->samples) {
        struct sighting *one =
            &seen[profile_holder(joined, joined->stacks.items[sample->stack].location)];

        if (sample->flags & (SAMPLE_KERNEL | SAMPLE_DERIVED))
            continue;
        one->samples++;
        one->user_ns += sample->weight_ns;
    }
    VEC_EACH(execution, &joined->executions)
        work_add_execution(&seen[profile_holder(joined, execution->location)].work, joined,
                           execution);
    return seen;
}

/* sonde's own code and the kernel's are never counted by name. */
static bool is_countable(const struct profile *profile, const struct function *function)
{
    const struct object *object = &profile->objects.items[function->object];

    return function->kind <= FUNCTION_UNNAMED && *object->path == '/' &&
           strncmp(object->name, "libsonde", strlen("libsonde")) != 0;
}

/* Names the first function of each sort. Work without FLOPs may be a wait, which varies. */
static void compare_code(char **signs, const struct profile *joined)
{
    struct sighting *seen = sight_functions(joined);
    const char *only_timed = NULL, *only_counted = NULL;
    uint64_t samples = 0;

    for (size_t i = 0; i < joined->functions.count; i++)
        samples += seen[i].samples;
    uint64_t sure_ns = SURE_SAMPLES * joined->run.cpu_ns / (samples ? samples : 1);
    uint64_t hot_ns = joined->run.cpu_ns / 100 * HOT_PERCENT;
    for (size_t i = 0; i < joined->functions.count; i++) {
        const struct function *function = &joined->functions.items[i];
        uint64_t instructions = (uint64_t)seen[i].work.of[COUNT_INSTRUCTIONS];

        if (!is_countable(joined, function))
            continue;
        if (!only_timed && !instructions && seen[i].samples >= SURE_SAMPLES &&
            seen[i].user_ns >= hot_ns && joined->run.counting == COUNTING_WHOLE)
            only_timed = function->name;
        if (!only_counted && !seen[i].samples && seen[i].work.of[COUNT_FP_INSTRUCTIONS] &&
            instructions / MOST_INSTRUCTIONS_A_NS > sure_ns + hot_ns)
            only_counted = function->name;
    }
    if (only_timed)
        words_append(signs, "%s%s was hot, then never ran", separator(*signs), only_timed);
    if (only_counted)
        words_append(signs, "%s%s was hot only when counted", separator(*signs), only_counted);
    free(seen);
}

void join_compare_runs(struct profile *joined, const struct profile *counted)
{
    char *signs = NULL;

    compare_outlines(&signs, joined, counted);
    compare_code(&signs, joined);
    if (!signs)
        return;
    profile_add_note(joined, NOTE_DIFFERENT_WORK,
                     "The timed run and the counted run seem to have done different work, so the "
                     "rates may be wrong (%s).",
                     signs);
    free(signs);
    /* First, since the first screen shows only a few notes. */
    struct note warning = *VEC_LAST(&joined->notes);
    memmove(joined->notes.items + 1, joined->notes.items,
            (joined->notes.count - 1) * sizeof warning);
    joined->notes.items[0] = warning;
}
