/* An event's life: published, perhaps replaced, withdrawn. */
#include "runtime/counters/sde/readers.h"
#include "runtime/counters/sde/unload.h"
#include "runtime/counters/sde/value.h"

#include <errno.h>
#include <stdlib.h>

static const struct sde_observer *_Atomic observer;

void sde_observe(const struct sde_observer *new_observer)
{
    observer = new_observer;
}

static void announce(struct sde_event *event)
{
    const struct sde_observer *now = observer;

    if (now && now->published)
        now->published(event);
}

static bool is_needed(const struct sde_event *event)
{
    return event->is_wanted || observer;
}

static int withdraw(struct sde_event *event, bool may_read)
{
    const struct sde_observer *now = observer;
    struct sde_definition old = event->definition;
    int64_t value = event->last;

    if (!event->is_published)
        return -ENOENT;
    if (is_needed(event) && old.type != SDE_POINTER) {
        bool has_value = may_read ? sde_read(event, &value) : event->has_last;

        if (has_value && now && now->leaving)
            now->leaving(event, value);
    }
    sde_lock();
    bool is_mine = atomic_exchange(&event->is_published, false);
    if (is_mine && old.kind != SDE_STORE) {
        event->kind = SDE_STOPPED;
        sde_readers_wait();
    }
    sde_unlock();
    if (is_mine && old.leave)
        old.leave(old.address, is_needed(event));
    return 0;
}

int sde_withdraw(struct sde_event *event)
{
    return withdraw(event, true);
}

void sde_withdraw_unloaded(struct sde_event *event, bool is_variable_intact)
{
    enum sde_kind kind = event->kind;

    withdraw(event, kind == SDE_CREATED || kind == SDE_STORE ||
                        (kind != SDE_CALLBACK && is_variable_intact));
}

void sde_withdraw_all(const void *publisher)
{
    for (struct sde_event *event = sde_next(NULL); event; event = sde_next(event))
        if (event->definition.publisher == publisher)
            sde_withdraw(event);
}

static bool is_same(const struct sde_definition *old, const struct sde_definition *fresh)
{
    return old->kind == fresh->kind && old->type == fresh->type && old->address == fresh->address &&
           old->read == fresh->read && old->is_instant == fresh->is_instant &&
           old->is_writable == fresh->is_writable;
}

/* What makes a total go on from its last value. */
static int64_t amount_to_carry(const struct sde_event *event, const struct sde_definition *fresh)
{
    const struct sde_definition *old = &event->definition;
    struct sde_event trial = {.kind = fresh->kind, .definition = *fresh};
    int64_t first = 0;

    if (!event->has_last || fresh->is_instant || old->is_instant || old->type != fresh->type)
        return 0;
    if (fresh->kind != SDE_CREATED && !sde_value(&trial, &first))
        return 0;
    return sde_difference(fresh->type, event->last, first);
}

/* Call with the lock, on an event that is not published. */
static void install(struct sde_event *event, const struct sde_definition *definition,
                    int64_t carried)
{
    if (atomic_exchange(&event->kind, SDE_STOPPED) == SDE_STORE)
        sde_readers_wait();
    if (event->definition.type != definition->type)
        event->has_last = false;
    event->definition = *definition;
    event->carried = carried;
    event->count = 0;
    event->kind = definition->kind;
    event->was_published = event->is_published = true;
}

static const struct sde_object *watch(const struct sde_definition *definition)
{
    const void *address = definition->address;

    if (definition->kind == SDE_CALLBACK)
        address = (const void *)definition->read;
    return sde_watch_object(address, definition->origin);
}

void sde_publish(struct sde_event *event, const struct sde_definition *definition)
{
    struct sde_definition fresh = *definition;
    const struct sde_object *object = watch(definition);

    if (fresh.kind == SDE_CREATED)
        fresh.address = &event->count;
    for (;;) {
        int64_t carried = event->is_published ? 0 : amount_to_carry(event, &fresh);

        sde_lock();
        bool is_free = !event->is_published;
        bool is_kept = fresh.kind == SDE_ABSENT || is_same(&event->definition, &fresh);
        if (is_free) {
            event->object = object;
            install(event, &fresh, carried);
        }
        sde_unlock();
        if (is_free)
            announce(event);
        if (is_free || is_kept)
            return;
        sde_withdraw(event);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no group holds itself */
static bool holds(const struct sde_event *group, const struct sde_event *event)
{
    for (const struct sde_member *member = group->members; member; member = member->next)
        if (holds(member->event, event))
            return true;
    return group == event;
}

/* Call with the lock. Readers may still walk a withdrawn group's list, so no link is freed. */
static int join(struct sde_event *group, struct sde_event *member, enum sde_fold fold)
{
    struct sde_member *_Atomic *end = &group->members;

    if (member->definition.type == SDE_POINTER || holds(member, group) ||
        (group->is_published && (group->kind != SDE_GROUP || group->definition.fold != fold)))
        return -EINVAL;
    if (!group->is_published) {
        group->members = NULL;
        group->object = NULL;
        install(group,
                &(struct sde_definition){.kind = SDE_GROUP,
                                         .type = member->definition.type,
                                         .is_instant = fold != SDE_SUM,
                                         .fold = fold,
                                         .publisher = member->definition.publisher},
                0);
    }
    for (; *end; end = &(*end)->next)
        if ((*end)->event == member)
            return 0;
    struct sde_member *link = sde_allocate(sizeof *link);
    if (!link)
        return -ENOMEM;
    link->event = member;
    member->is_wanted = true;
    group->definition.is_instant |= member->definition.is_instant;
    *end = link;
    return 0;
}

int sde_join(struct sde_event *group, struct sde_event *member, enum sde_fold fold)
{
    sde_lock();
    bool is_new = !group->is_published;
    int result = join(group, member, fold);
    sde_unlock();
    if (is_new && result == 0)
        announce(group);
    return result;
}
