#include "compat/gptl/events/choice.h"

#include "compat/gptl/events/codes.h"
#include "compat/gptl/messages.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define CALL "GPTLsetoption"

struct gptl_choice gptl_choice;

void gptl_choice_reset(void)
{
    gptl_choice.event_count = gptl_choice.counter_count = 0;
}

struct counter_set *gptl_choice_open(struct counter_problem *problem)
{
    struct counter_set *set = counter_set_create();

    if (!set)
        counter_fail(problem, COUNTER_NO_RESOURCE, -ENOMEM, "there is no memory", NULL);
    for (int i = 0; set && i < gptl_choice.counter_count; i++) {
        if (counter_set_add(set, &gptl_choice.counters[i], problem) != 0) {
            counter_set_destroy(set);
            return NULL;
        }
    }
    return set;
}

static const struct gptl_event *event_with_code(int code)
{
    for (int i = 0; i < gptl_choice.event_count; i++)
        if (gptl_choice.events[i].code == code)
            return &gptl_choice.events[i];
    return NULL;
}

/* Its place among the counters, or -1 with the problem. */
static int add_counter(const char *name, struct counter_problem *problem)
{
    struct counter_event *counter = &gptl_choice.counters[gptl_choice.counter_count];

    if (counter_find(name, counter, problem) != 0)
        return -1;
    if (counter->value != COUNTER_INTEGER)
        return counter_fail(problem, COUNTER_MISUSE, -1, "timers add up only whole numbers", NULL);
    for (int i = 0; i < gptl_choice.counter_count; i++)
        if (strcmp(gptl_choice.counters[i].name, counter->name) == 0)
            return i;
    gptl_choice.counter_count++;
    struct counter_set *trial = gptl_choice_open(problem);
    counter_set_destroy(trial);
    return trial ? gptl_choice.counter_count - 1 : (gptl_choice.counter_count--, -1);
}

static int add_term(const struct gptl_ratio *ratio, const char *const choices[2])
{
    struct counter_problem problem, second_problem;
    char subject[COUNTER_NAME_BYTES];
    int place = add_counter(choices[0], &problem);

    if (place < 0 && choices[1])
        place = add_counter(choices[1], &second_problem);
    if (place >= 0)
        return place;
    snprintf(subject, sizeof subject, "%s needs %s", ratio->name, choices[0]);
    return gptl_event_error(CALL, subject, &problem);
}

static int add_counters(struct gptl_event *event)
{
    const struct gptl_ratio *ratio = gptl_ratio_of(event->code);
    struct counter_problem problem;

    if (!ratio) {
        event->counter = add_counter(event->name, &problem);
        return event->counter < 0 ? gptl_event_error(CALL, event->name, &problem) : 0;
    }
    if ((event->counter = add_term(ratio, ratio->terms[0])) < 0 ||
        (event->divisor = add_term(ratio, ratio->terms[1])) < 0)
        return -1;
    return 0;
}

int gptl_event_choose(int code, bool is_on)
{
    struct gptl_event event = {.code = code, .divisor = -1};
    int counters_before = gptl_choice.counter_count, saved_errno = errno;

    if (gptl_event_name(CALL, code, event.name) != 0)
        return -1;
    if (event_with_code(code))
        return gptl_error(CALL, "%s is on already, and stays on until GPTLfinalize", event.name);
    if (!is_on)
        return 0;
    if (gptl_choice.event_count == GPTL_EVENTS_MOST)
        return gptl_error(CALL, "%s is one too many: %d events are on", event.name,
                          GPTL_EVENTS_MOST);
    int result = add_counters(&event);
    errno = saved_errno;
    if (result != 0) {
        gptl_choice.counter_count = counters_before;
        return -1;
    }
    gptl_choice.events[gptl_choice.event_count++] = event;
    gptl_tell(CALL ": %s is on\n", event.name);
    return 0;
}

static bool is_named(const struct counter_event *counter, const char *name)
{
    return counter_names_match(counter->name, name) ||
           (counter->preset && counter_names_match(counter->preset, name));
}

bool gptl_event_find(const char *call, const char *name, struct gptl_event *event)
{
    *event = (struct gptl_event){.divisor = -1};
    if (gptl_event_code(call, name, &event->code) != 0 ||
        gptl_event_name(call, event->code, event->name) != 0)
        return false;
    const struct gptl_event *chosen = event_with_code(event->code);
    if (chosen) {
        *event = *chosen;
        return true;
    }
    for (; event->counter < gptl_choice.counter_count; event->counter++)
        if (is_named(&gptl_choice.counters[event->counter], event->name))
            return true;
    gptl_error(call, "the event %s was not switched on with GPTLsetoption", event->name);
    return false;
}
