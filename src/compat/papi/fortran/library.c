/* The Fortran calls on the library, its threads, clocks and options. */
#include "compat/papi/fortran/entry.h"

SUBROUTINE(library_init, LIBRARY_INIT, int *version)
{
    *version = PAPI_library_init(*version);
}

SUBROUTINE(is_initialized, IS_INITIALIZED, int *level)
{
    *level = PAPI_is_initialized();
}

SUBROUTINE(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}

SUBROUTINE(perror, PERROR, const char *text, int length)
{
    C_STRING(prefix, text, length);
    PAPI_perror(prefix);
}

SUBROUTINE(thread_init, THREAD_INIT, unsigned long (*identify)(void), int *check)
{
    *check = PAPI_thread_init(identify);
}

SUBROUTINE(thread_id, THREAD_ID, unsigned long *id)
{
    *id = PAPI_thread_id();
}

SUBROUTINE(register_thread, REGISTER_THREAD, int *check)
{
    *check = PAPI_register_thread();
}

SUBROUTINE(unregister_thread, UNREGISTER_THREAD, int *check)
{
    *check = PAPI_unregister_thread();
}

SUBROUTINE(lock, LOCK, const int *lock, int *check)
{
    *check = PAPI_lock(*lock);
}

SUBROUTINE(unlock, UNLOCK, const int *lock, int *check)
{
    *check = PAPI_unlock(*lock);
}

SUBROUTINE(get_real_cyc, GET_REAL_CYC, long long *time)
{
    *time = PAPI_get_real_cyc();
}

SUBROUTINE(get_real_nsec, GET_REAL_NSEC, long long *time)
{
    *time = PAPI_get_real_nsec();
}

SUBROUTINE(get_real_usec, GET_REAL_USEC, long long *time)
{
    *time = PAPI_get_real_usec();
}

SUBROUTINE(get_virt_cyc, GET_VIRT_CYC, long long *time)
{
    *time = PAPI_get_virt_cyc();
}

SUBROUTINE(get_virt_nsec, GET_VIRT_NSEC, long long *time)
{
    *time = PAPI_get_virt_nsec();
}

SUBROUTINE(get_virt_usec, GET_VIRT_USEC, long long *time)
{
    *time = PAPI_get_virt_usec();
}

SUBROUTINE(set_debug, SET_DEBUG, const int *level, int *check)
{
    *check = PAPI_set_debug(*level);
}

SUBROUTINE(set_domain, SET_DOMAIN, const int *domain, int *check)
{
    *check = PAPI_set_domain(*domain);
}

SUBROUTINE(set_cmp_domain, SET_CMP_DOMAIN, const int *domain, const int *component, int *check)
{
    *check = PAPI_set_cmp_domain(*domain, *component);
}

SUBROUTINE(set_granularity, SET_GRANULARITY, const int *granularity, int *check)
{
    *check = PAPI_set_granularity(*granularity);
}

SUBROUTINE(set_cmp_granularity, SET_CMP_GRANULARITY, const int *granularity, const int *component,
           int *check)
{
    *check = PAPI_set_cmp_granularity(*granularity, *component);
}

SUBROUTINE(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *check)
{
    *check = PAPI_set_opt(PAPI_DOMAIN,
                          &(PAPI_option_t){.domain = {.eventset = *set, .domain = *domain}});
}

/* `mode` asks for the set's value or for the default, which PAPI_get_opt returns. */
static int get_setting(int mode, int of_set, int by_default, PAPI_option_t *option,
                       const int *field, int *value)
{
    int result = mode == of_set || mode == by_default ? PAPI_get_opt(mode, option) : PAPI_EINVAL;

    if (result < 0)
        return result;
    *value = mode == of_set ? *field : result;
    return PAPI_OK;
}

SUBROUTINE(get_domain, GET_DOMAIN, const int *set, int *domain, const int *mode, int *check)
{
    PAPI_option_t option = {.domain.eventset = *set};

    *check = get_setting(*mode, PAPI_DOMAIN, PAPI_DEFDOM, &option, &option.domain.domain, domain);
}

SUBROUTINE(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *mode,
           int *check)
{
    PAPI_option_t option = {.granularity.eventset = *set};

    *check = get_setting(*mode, PAPI_GRANUL, PAPI_DEFGRN, &option, &option.granularity.granularity,
                         granularity);
}

SUBROUTINE(get_preload, GET_PRELOAD, char *variable, int *check, int length)
{
    PAPI_option_t option;

    if ((*check = PAPI_get_opt(PAPI_PRELOAD, &option)) == PAPI_OK)
        fortran_assign(variable, length, option.preload.lib_preload_env);
}

/* These are left out. */

SUBROUTINE(set_inherit, SET_INHERIT, const int *inherit, int *check)
{
    (void)inherit;
    *check = PAPI_ENOSUPP;
}

SUBROUTINE(enum_dev_type, ENUM_DEV_TYPE, const int *modifier, const int *type, int *check)
{
    (void)modifier, (void)type;
    *check = PAPI_ENOSUPP;
}

SUBROUTINE(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *type, const int *attribute,
           const int *value, const char *text, int *check)
{
    (void)type, (void)attribute, (void)value, (void)text;
    *check = PAPI_ENOSUPP;
}

SUBROUTINE(get_dev_attr, GET_DEV_ATTR, const int *type, const int *device, const int *attribute,
           const int *value, const char *text, int *check)
{
    (void)type, (void)device, (void)attribute, (void)value, (void)text;
    *check = PAPI_ENOSUPP;
}
