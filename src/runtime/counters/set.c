/* Makes and changes sets. */
#include "runtime/counters/set.h"

#include "runtime/counters/memory.h"

#include <errno.h>
#include <string.h>

static void close_layout(struct layout *layout)
{
    if (!layout)
        return;
    while (layout->part_count > 0) {
        const struct part *part = &layout->parts[--layout->part_count];
        part->source->close(part->state);
    }
    counter_release(layout);
}

/* With the members of `old`, which may be NULL, and room for one more. No part is open yet. */
static struct layout *copy_layout(const struct layout *old)
{
    size_t count = old ? old->count : 0;
    int saved_errno = errno;
    struct layout *layout = counter_allocate(
        sizeof *layout + (count + 1) * (sizeof *layout->events + sizeof *layout->members));

    errno = saved_errno;
    if (!layout)
        return NULL;
    layout->count = count;
    layout->members = (struct member *)(layout->events + count + 1);
    if (old)
        memcpy(layout->members, old->members, count * sizeof *old->members);
    return layout;
}

static int open_parts(struct counter_set *set, struct layout *layout,
                      struct counter_problem *problem)
{
    bool is_placed[COUNTER_SET_MOST] = {0};

    for (size_t first = 0, at = 0; first < layout->count; first++) {
        if (is_placed[first])
            continue;
        struct part *part = &layout->parts[layout->part_count];
        *part = (struct part){
            .source = layout->members[first].event.source,
            .request = {set, layout->events + at, 0, set->domains, set->shuns_descriptors,
                        layout->thresholds + at},
            .places = layout->places + at,
        };
        for (size_t i = first; i < layout->count; i++) {
            const struct member *member = &layout->members[i];
            if (member->event.source != part->source)
                continue;
            is_placed[i] = true;
            layout->events[at] = member->event;
            layout->thresholds[at] =
                member->is_polled || !member->event.can_notify ? 0 : member->threshold;
            layout->places[at++] = (uint8_t)i;
            part->request.count++;
        }
        int result = part->source->open(&part->request, &part->state, problem);
        if (result != 0)
            return result;
        layout->part_count++;
    }
    return 0;
}

static int begin_change(const struct counter_set *set, struct layout **layout,
                        struct counter_problem *problem)
{
    *layout = NULL;
    if (counter_set_is_running(set))
        counter_fail(problem, COUNTER_MISUSE, -EBUSY, "the set is running", NULL);
    else if (!(*layout = copy_layout(set->layout)))
        counter_fail_for_memory(problem);
    return *layout ? 0 : counter_set_is_running(set) ? -EBUSY : -ENOMEM;
}

static int end_change(struct counter_set *set, struct layout *layout,
                      struct counter_problem *problem)
{
    struct counter_problem unwanted;
    int saved_errno = errno;
    int result = open_parts(set, layout, problem ? problem : &unwanted);

    close_layout(result == 0 ? set->layout : layout);
    if (result == 0) {
        set->layout = layout;
        set->generation = set->scaled = 0;
        set->last_result = 0;
        memset(set->last, 0, sizeof set->last);
    }
    errno = saved_errno;
    return result;
}

struct counter_set *counter_set_create(void)
{
    int saved_errno = errno;
    struct counter_set *set = counter_generation() ? counter_allocate(sizeof *set) : NULL;

    errno = saved_errno;
    if (!set)
        return NULL;
    set->domains = COUNTER_USER_MODE;
    set->layout = copy_layout(NULL);
    if (set->layout)
        return set;
    counter_release(set);
    return NULL;
}

void counter_set_destroy(struct counter_set *set)
{
    if (!set)
        return;
    counter_set_abandon(set);
    close_layout(set->layout);
    counter_release(set);
}

static int check_addition(const struct layout *layout, const struct counter_event *event,
                          struct counter_problem *problem)
{
    if (!event->source)
        return counter_fail(problem, COUNTER_MISUSE, -EINVAL, "no source counts it", NULL);
    for (size_t i = 0; i < layout->count; i++)
        if (strcmp(layout->members[i].event.name, event->name) == 0)
            return counter_fail(problem, COUNTER_CONFLICT, -EEXIST, "it is given twice", NULL);
    if (layout->count == COUNTER_SET_MOST)
        return counter_fail(problem, COUNTER_MISUSE, -E2BIG, "a set holds at most 64 events", NULL);
    return 0;
}

int counter_set_add(struct counter_set *set, const struct counter_event *event,
                    struct counter_problem *problem)
{
    struct layout *layout;
    int result = begin_change(set, &layout, problem);

    if (result == 0)
        result = check_addition(layout, event, problem);
    if (result != 0) {
        close_layout(layout);
        return result;
    }
    layout->members[layout->count++].event = *event;
    return end_change(set, layout, problem);
}

int counter_set_add_list(struct counter_set *set, const char *list, char failed[COUNTER_NAME_BYTES],
                         struct counter_problem *problem)
{
    struct counter_event event;
    int result;

    while ((result = counter_next_name(&list, failed)) > 0)
        if ((result = counter_find(failed, &event, problem)) != 0 ||
            (result = counter_set_add(set, &event, problem)) != 0)
            return result;
    if (result < 0)
        return counter_fail(problem, COUNTER_UNKNOWN_NAME, -ENOENT, "the name is too long", NULL);
    return 0;
}

int counter_set_remove(struct counter_set *set, size_t index)
{
    struct layout *layout;
    int result = index < set->layout->count ? begin_change(set, &layout, NULL) : -EINVAL;

    if (result != 0)
        return result;
    memmove(layout->members + index, layout->members + index + 1,
            (--layout->count - index) * sizeof *layout->members);
    return end_change(set, layout, NULL);
}

int counter_set_domains(struct counter_set *set, unsigned domains, struct counter_problem *problem)
{
    struct layout *layout;
    unsigned before = set->domains;

    if (domains == 0 || domains > (COUNTER_USER_MODE | COUNTER_KERNEL_MODE))
        return counter_fail(problem, COUNTER_MISUSE, -EINVAL, "no such domain", NULL);
    int result = begin_change(set, &layout, problem);
    if (result != 0)
        return result;
    set->domains = domains;
    if ((result = end_change(set, layout, problem)) != 0)
        set->domains = before;
    return result;
}

void counter_set_shun_descriptors(struct counter_set *set)
{
    set->shuns_descriptors = true;
}

int counter_set_overflow(struct counter_set *set, size_t index, int64_t threshold, bool must_poll,
                         counter_overflow_handler *handler, void *context)
{
    const struct counter_event *event = counter_set_event(set, index);
    struct layout *layout;

    if (!event || threshold < 0 || (threshold > 0 && (!handler || event->value != COUNTER_INTEGER)))
        return -EINVAL;
    int result = begin_change(set, &layout, NULL);
    if (result != 0)
        return result;
    layout->members[index].threshold = threshold;
    layout->members[index].is_polled = must_poll || !(event->can_notify || event->has_trigger);
    if ((result = end_change(set, layout, NULL)) == 0 && threshold > 0) {
        set->overflow.handler = handler;
        set->overflow.context = context;
    }
    return result;
}

size_t counter_set_size(const struct counter_set *set)
{
    return set->layout->count;
}

const struct counter_event *counter_set_event(const struct counter_set *set, size_t index)
{
    return index < set->layout->count ? &set->layout->members[index].event : NULL;
}
