/* The records of events, by name and by age. */
#include "common/base/bulky.h"
#include "common/base/hash.h"
#include "runtime/core/once.h"
#include "runtime/counters/sde/event.h"
#include "runtime/counters/sde/readers.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096 };

BULKY static struct sde_event *_Atomic buckets[BUCKETS];
static struct sde_event *_Atomic oldest, *newest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sde_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void resume_in_child(void)
{
    sde_readers_follow_fork();
    sde_unlock();
}

static void follow_forks(void)
{
    pthread_atfork(take_lock, sde_unlock, resume_in_child);
}

void sde_lock(void)
{
    static struct once once;

    run_once(&once, follow_forks);
    take_lock();
}

void *sde_allocate(size_t size)
{
    int saved = errno;
    void *memory = calloc(1, size);

    errno = saved;
    return memory;
}

bool sde_is_name(const char *name)
{
    const char *separator = name ? strstr(name, "::") : NULL;

    return separator && separator != name && separator[2] && separator[2] != ':';
}

static struct sde_event *_Atomic *bucket_of(const char *name)
{
    return &buckets[hash_bytes(name, strlen(name)) % BUCKETS];
}

struct sde_event *sde_find(const char *name)
{
    struct sde_event *event = *bucket_of(name);

    while (event && strcmp(event->name, name) != 0)
        event = event->next_in_bucket;
    return event;
}

struct sde_event *sde_intern(const char *name)
{
    size_t size = strlen(name) + 1;

    sde_lock();
    struct sde_event *event = sde_find(name);
    if (!event && (event = sde_allocate(sizeof *event + size))) {
        struct sde_event *_Atomic *bucket = bucket_of(name);

        memcpy(event->name, name, size);
        event->description = "";
        event->next_in_bucket = *bucket;
        *bucket = event;
        *(newest ? &newest->next : &oldest) = event;
        newest = event;
    }
    sde_unlock();
    return event;
}

struct sde_event *sde_next(const struct sde_event *event)
{
    return event ? event->next : oldest;
}

struct sde_info sde_info(const struct sde_event *event)
{
    return (struct sde_info){
        .name = event->name,
        .description = event->description,
        .type = event->definition.type,
        .is_instant = event->definition.is_instant,
        .is_published = event->is_published,
        .was_published = event->was_published,
    };
}

const struct sde_definition *sde_definition(const struct sde_event *event)
{
    return &event->definition;
}

bool sde_is_wanted(const struct sde_event *event)
{
    return event->is_wanted;
}

int sde_describe(struct sde_event *event, const char *text)
{
    size_t size = strlen(text) + 1;

    if (strcmp(event->description, text) == 0)
        return 0;
    char *copy = sde_allocate(size);
    if (!copy)
        return -ENOMEM;
    event->description = memcpy(copy, text, size); /* the old text may be in use, so it stays */
    return 0;
}
