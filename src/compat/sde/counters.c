/* Registered and created counters, and groups. */
#include "compat/sde/library.h"

#include <errno.h>

static int code_of(int result)
{
    return result == 0 ? SDE_OK : result == -ENOMEM ? SDE_ENOMEM : SDE_EINVAL;
}

static int publish(papi_handle_t library, const char *name, int mode, int type,
                   struct sde_definition definition, void **handle)
{
    struct sde_event *event;

    if (handle)
        *handle = NULL;
    if (!library_is_on(library))
        return SDE_OK;
    if (type < PAPI_SDE_long_long || type > PAPI_SDE_float)
        return SDE_EINVAL;
    int code = library_event(library, name, "", &event);
    if (code != SDE_OK)
        return code;
    definition.type = type == PAPI_SDE_double || type == PAPI_SDE_float ? SDE_REAL : SDE_INTEGER;
    definition.is_instant = mode & PAPI_SDE_INSTANT;
    definition.is_writable = mode & PAPI_SDE_RW;
    /* The first registration stands, unless it only listed the event. */
    if (!sde_info(event).is_published || sde_definition(event)->kind == SDE_ABSENT)
        library_publish(library, event, definition);
    if (handle)
        *handle = event;
    return SDE_OK;
}

int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
                              void *variable)
{
    enum sde_kind kind = !variable                 ? SDE_ABSENT
                         : type == PAPI_SDE_int    ? SDE_INT32_VARIABLE
                         : type == PAPI_SDE_double ? SDE_DOUBLE_VARIABLE
                         : type == PAPI_SDE_float  ? SDE_FLOAT_VARIABLE
                                                   : SDE_INT64_VARIABLE;

    return publish(library, name, mode, type,
                   (struct sde_definition){.kind = kind, .address = variable}, NULL);
}

int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument)
{
    struct sde_definition definition = {
        .kind = callback ? SDE_CALLBACK : SDE_ABSENT, .read = callback, .address = argument};

    return publish(library, name, mode, type, definition, NULL);
}

int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter)
{
    return publish(library, name, mode, PAPI_SDE_long_long,
                   (struct sde_definition){.kind = SDE_CREATED}, counter);
}

/* NULL unless it is published. */
static struct sde_event *published(papi_handle_t library, const char *name)
{
    struct sde_event *event;

    return library_event(library, name, "", &event) == SDE_OK && sde_info(event).is_published
               ? event
               : NULL;
}

void *papi_sde_get_counter_handle(papi_handle_t library, const char *name)
{
    return library_is_on(library) ? published(library, name) : NULL;
}

/* Even a disabled library's: it is about to free the variable. */
int papi_sde_unregister_counter(papi_handle_t library, const char *name)
{
    if (!library)
        return SDE_OK;
    struct sde_event *event = published(library, name);
    if (!event)
        return library_is_on(library) ? SDE_EINVAL : SDE_OK;
    sde_withdraw(event);
    return SDE_OK;
}

int papi_sde_describe_counter(papi_handle_t library, const char *name, const char *text)
{
    if (!library_is_on(library))
        return SDE_OK;
    struct sde_event *event = published(library, name);
    return event && text ? code_of(sde_describe(event, text)) : SDE_EINVAL;
}

int papi_sde_add_counter_to_group(papi_handle_t library, const char *name, const char *group,
                                  uint32_t operation)
{
    static const enum sde_fold folds[] = {
        [PAPI_SDE_SUM] = SDE_SUM, [PAPI_SDE_MAX] = SDE_MAX, [PAPI_SDE_MIN] = SDE_MIN};
    struct sde_event *whole;

    if (!library_is_on(library))
        return SDE_OK;
    struct sde_event *member = published(library, name);
    if (!member || operation > PAPI_SDE_MIN)
        return SDE_EINVAL;
    int code = library_event(library, group, "", &whole);
    return code != SDE_OK ? code : code_of(sde_join(whole, member, folds[operation]));
}

int papi_sde_inc_counter(void *counter, long long amount)
{
    if (!library_of_event_is_on(counter))
        return SDE_OK;
    return code_of(sde_add(counter, amount, __builtin_return_address(0)));
}

int papi_sde_reset_counter(void *counter)
{
    return library_of_event_is_on(counter) ? code_of(sde_zero(counter)) : SDE_OK;
}
