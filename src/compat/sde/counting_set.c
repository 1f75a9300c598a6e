/* Counting sets: multisets in a hash table. */
#include "common/base/hash.h"
#include "compat/sde/store.h"

enum { FIRST_BUCKETS = 64 };

struct element {
    struct element *next;
    uint64_t hash;
    size_t size, key_size;
    uint32_t count, type_id;
    char bytes[]; /* as first inserted */
};

struct counting_set {
    struct store store;
    struct element **buckets;
    size_t bucket_count, count;
};

static void empty(void *argument)
{
    struct counting_set *set = argument;

    pthread_mutex_lock(&set->store.lock);
    for (size_t i = 0; i < set->bucket_count; i++)
        for (struct element *element = set->buckets[i], *next; element; element = next) {
            next = element->next;
            free(element);
        }
    free(set->buckets);
    set->buckets = NULL;
    set->bucket_count = set->count = 0;
    pthread_mutex_unlock(&set->store.lock);
}

static void leave(void *set, bool is_needed)
{
    if (!is_needed)
        empty(set);
}

static bool prepend_copy(cset_list_object_t **list, const struct element *element)
{
    cset_list_object_t *link = malloc(sizeof *link);
    void *bytes = malloc(element->size);

    if (!link || !bytes) {
        free(link);
        free(bytes);
        return false;
    }
    memcpy(bytes, element->bytes, element->size);
    *link = (cset_list_object_t){element->count, element->type_id, element->size, bytes, *list};
    *list = link;
    return true;
}

/* Without memory for the whole list, none of it. */
static long long read_list(void *argument)
{
    struct counting_set *set = argument;
    cset_list_object_t *list = NULL;
    bool is_whole = true;

    pthread_mutex_lock(&set->store.lock);
    for (size_t i = 0; i < set->bucket_count; i++)
        for (struct element *each = set->buckets[i]; each && is_whole; each = each->next)
            is_whole = prepend_copy(&list, each);
    pthread_mutex_unlock(&set->store.lock);
    for (cset_list_object_t *next; list && !is_whole; list = next) {
        next = list->next;
        free(list->ptr);
        free(list);
    }
    return (intptr_t)list;
}

int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **handle)
{
    struct sde_event *event;

    if (handle)
        *handle = NULL;
    if (!library_is_on(library))
        return SDE_OK;
    int code = library_event(library, name, "", &event);
    if (code != SDE_OK)
        return code;
    struct counting_set *set = store_make(event, read_list, sizeof *set);
    if (!set)
        return SDE_ENOMEM;
    if (!sde_info(event).is_published)
        empty(set);
    library_publish(library, event,
                    (struct sde_definition){.kind = SDE_STORE,
                                            .type = SDE_POINTER,
                                            .is_instant = true,
                                            .address = set,
                                            .read = read_list,
                                            .restart = empty,
                                            .leave = leave});
    if (handle)
        *handle = event;
    return SDE_OK;
}

/* If it fails, the table stays as it is. */
static void grow(struct counting_set *set)
{
    size_t count = set->bucket_count ? 2 * set->bucket_count : FIRST_BUCKETS;
    struct element **buckets = calloc(count, sizeof(struct element *));

    if (!buckets)
        return;
    for (size_t i = 0; i < set->bucket_count; i++)
        for (struct element *element = set->buckets[i], *next; element; element = next) {
            struct element **bucket = &buckets[element->hash & (count - 1)];

            next = element->next;
            element->next = *bucket;
            *bucket = element;
        }
    free(set->buckets);
    set->buckets = buckets;
    set->bucket_count = count;
}

/* The link to the element that has this key, or the NULL that ends its bucket. */
static struct element **place_of(struct counting_set *set, const struct element *key,
                                 const void *bytes)
{
    struct element **place = &set->buckets[key->hash & (set->bucket_count - 1)];

    while (*place && ((*place)->type_id != key->type_id || (*place)->key_size != key->key_size ||
                      memcmp((*place)->bytes, bytes, key->key_size) != 0))
        place = &(*place)->next;
    return place;
}

static int insert(struct counting_set *set, const struct element *key, const void *bytes)
{
    if (set->count >= set->bucket_count)
        grow(set);
    if (!set->bucket_count)
        return SDE_ENOMEM;
    struct element **place = place_of(set, key, bytes);
    if (!*place) {
        if (!(*place = malloc(sizeof *key + key->size)))
            return SDE_ENOMEM;
        **place = *key;
        memcpy((*place)->bytes, bytes, key->size);
        set->count++;
    }
    (*place)->count++;
    return SDE_OK;
}

static int take_out(struct counting_set *set, const struct element *key, const void *bytes)
{
    struct element **place = set->count ? place_of(set, key, bytes) : NULL;
    struct element *element = place ? *place : NULL;

    if (element && --element->count == 0) {
        *place = element->next;
        free(element);
        set->count--;
    }
    return SDE_OK;
}

typedef int change(struct counting_set *set, const struct element *key, const void *bytes);

static int apply(change *action, void *handle, struct element *key, const void *bytes)
{
    if (!library_of_event_is_on(handle))
        return SDE_OK;
    struct counting_set *set = store_of(handle, read_list);
    if (!set || !bytes || !key->key_size || key->key_size > key->size || key->size > PTRDIFF_MAX)
        return SDE_EINVAL;
    key->hash = hash_bytes(bytes, key->key_size);
    pthread_mutex_lock(&set->store.lock);
    int code = action(set, key, bytes);
    pthread_mutex_unlock(&set->store.lock);
    return code;
}

int papi_sde_counting_set_insert(void *set, size_t size, size_t key_size, const void *element,
                                 uint32_t type_id)
{
    struct element key = {.size = size, .key_size = key_size, .type_id = type_id};

    return apply(insert, set, &key, element);
}

int papi_sde_counting_set_remove(void *set, size_t key_size, const void *element, uint32_t type_id)
{
    struct element key = {.size = key_size, .key_size = key_size, .type_id = type_id};

    return apply(take_out, set, &key, element);
}
