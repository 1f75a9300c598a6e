/* The counter calls of sonde.h. A `struct sonde_counters` is a running set. */
#include "runtime/counters/set.h"

#include <errno.h>
#include <sonde.h>
#include <string.h>

static int check_list(const struct counter_set *set, char *failed, struct counter_problem *problem)
{
    if (counter_set_size(set) == 0)
        return counter_fail(problem, COUNTER_MISUSE, -EINVAL, "the list names no event",
                            "`sonde events` lists them");
    for (size_t i = 0; i < counter_set_size(set); i++)
        if (counter_set_event(set, i)->value == COUNTER_POINTER) {
            strcpy(failed, counter_set_event(set, i)->name);
            return counter_fail(problem, COUNTER_MISUSE, -EINVAL, "its value is not a number",
                                "read it through PAPI");
        }
    return 0;
}

static int open_set(struct counter_set *set, const char *events, char *failed,
                    struct counter_problem *problem)
{
    int result = counter_set_add_list(set, events, failed, problem);

    if (result == 0)
        result = check_list(set, failed, problem);
    return result ? result : counter_set_start(set, problem);
}

PUBLIC int sonde_counters_open(const char *events, struct sonde_counters **counters, char *error,
                               size_t error_size)
{
    char failed[COUNTER_NAME_BYTES] = "";
    struct counter_problem problem;
    struct counter_set *set = NULL;
    int result;

    if (!events || !counters)
        result = counter_fail(&problem, COUNTER_MISUSE, -EINVAL, "an argument is NULL", NULL);
    else if (!(set = counter_set_create()))
        result = counter_fail_for_memory(&problem);
    else
        result = open_set(set, events, failed, &problem);
    if (result != 0) {
        counter_set_destroy(set);
        if (error)
            counter_explain(failed, &problem, error, error_size);
    }
    if (counters)
        *counters = result == 0 ? (struct sonde_counters *)set : NULL;
    return result;
}

PUBLIC int sonde_counters_read(struct sonde_counters *counters, int64_t *values, size_t room)
{
    struct counter_set *set = (struct counter_set *)counters;

    if (!set || !values)
        return -EINVAL;
    return room < set->layout->count ? -ERANGE : counter_set_read(set, values);
}

PUBLIC int sonde_counters_reset(struct sonde_counters *counters)
{
    struct counter_set *set = (struct counter_set *)counters;

    if (!set)
        return -EINVAL;
    return counter_set_is_running(set) ? counter_set_reset(set) : counter_set_start(set, NULL);
}

PUBLIC void sonde_counters_close(struct sonde_counters *counters)
{
    counter_set_destroy((struct counter_set *)counters);
}

PUBLIC int sonde_counters_event(const struct sonde_counters *counters, size_t index,
                                struct sonde_event *event, size_t size)
{
    const struct counter_set *set = (const struct counter_set *)counters;

    if (!set || !event)
        return -EINVAL;
    const struct counter_event *own = counter_set_event(set, index);
    if (!own)
        return -ERANGE;
    struct sonde_event whole = {
        .name = own->name,
        .meaning = own->meaning,
        .unit = own->unit,
        .source = counter_origin(own),
        .is_level = own->is_instant,
        .is_double = own->value == COUNTER_DOUBLE_BITS,
        .is_scaled = (int)(set->scaled >> index & 1),
    };
    memset(event, 0, size);
    memcpy(event, &whole, size < sizeof whole ? size : sizeof whole);
    return 0;
}
