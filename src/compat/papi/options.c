/* PAPI_get_opt, PAPI_set_opt and their short forms. */
#include "compat/papi/errors.h"
#include "compat/papi/sets.h"

static int check_domain(int domain)
{
    if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX)
        return papi_fail(PAPI_EINVAL);
    if (!(domain & (PAPI_DOM_USER | PAPI_DOM_KERNEL)))
        return papi_fail_because(PAPI_ENOSUPP, "only user and kernel mode can be counted");
    return PAPI_OK;
}

static int check_granularity(int granularity)
{
    if (granularity < PAPI_GRN_MIN || granularity > PAPI_GRN_MAX)
        return papi_fail(PAPI_EINVAL);
    if (granularity != PAPI_GRN_THR)
        return papi_fail_because(PAPI_ENOSUPP, "a set counts only the thread that starts it");
    return PAPI_OK;
}

static int check_component(int component)
{
    if (!PAPI_is_initialized())
        return papi_fail(PAPI_ENOINIT);
    return papi_is_component(component) ? PAPI_OK : papi_fail(PAPI_ENOCMP);
}

int PAPI_set_cmp_domain(int domain, int component)
{
    int error = check_component(component);

    if (error || (error = check_domain(domain)))
        return error;
    papi_component(component)->default_domain = domain;
    return PAPI_OK;
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, COMPONENT_CPU);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    int error = check_component(component);

    return error ? error : check_granularity(granularity);
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, COMPONENT_CPU);
}

/* The core shares counters whenever it must, so this only marks the set. */
int PAPI_set_multiplex(int handle)
{
    struct papi_set *set = papi_set(handle);
    int error = papi_set_check(set, SET_TIED | SET_STOPPED);

    if (error)
        return error;
    if (set->is_multiplexed)
        return papi_fail_because(PAPI_EINVAL, "the set is multiplexed already");
    set->is_multiplexed = true;
    return PAPI_OK;
}

int PAPI_get_multiplex(int handle)
{
    const struct papi_set *set = papi_set(handle);

    return set ? set->is_multiplexed : papi_fail(PAPI_ENOEVST);
}

/* PAPI_ENOSUPP for an option that PAPI has. */
static int refuse(int option)
{
    return papi_fail(option >= PAPI_DETACH && option <= PAPI_USER_EVENTS_FILE ? PAPI_ENOSUPP
                                                                              : PAPI_EINVAL);
}

static int set_option_of_set(int option, const PAPI_option_t *value, struct papi_set *set)
{
    int error = papi_set_check(set, SET_TIED | SET_STOPPED);

    if (error)
        return error;
    if (option == PAPI_GRANUL)
        return check_granularity(value->granularity.granularity);
    if (option == PAPI_INHERIT)
        return value->inherit.inherit == PAPI_INHERIT_NONE ? PAPI_OK : refuse(option);
    error = check_domain(value->domain.domain);
    return error ? error : papi_set_domain(set, value->domain.domain);
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_DEBUG && !PAPI_is_initialized())
        return papi_fail(PAPI_ENOINIT);
    if (!value)
        return papi_fail(PAPI_EINVAL);
    switch (option) {
    case PAPI_DEBUG:
        return papi_set_debug_option(value->debug);
    case PAPI_MULTIPLEX:
        return PAPI_set_multiplex(value->multiplex.eventset);
    case PAPI_DEFDOM:
        return PAPI_set_cmp_domain(value->defdomain.domain, value->defdomain.def_cidx);
    case PAPI_DEFGRN:
        return PAPI_set_cmp_granularity(value->defgranularity.granularity,
                                        value->defgranularity.def_cidx);
    case PAPI_DOMAIN:
        return set_option_of_set(option, value, papi_set(value->domain.eventset));
    case PAPI_GRANUL:
        return set_option_of_set(option, value, papi_set(value->granularity.eventset));
    case PAPI_INHERIT:
        return set_option_of_set(option, value, papi_set(value->inherit.eventset));
    default:
        return refuse(option);
    }
}

/* The options whose answer goes into `value`. */
static int fill_option(int option, PAPI_option_t *value, int component)
{
    int error = PAPI_OK;

    switch (option) {
    case PAPI_DEBUG:
        value->debug = papi_debug_option();
        break;
    case PAPI_MULTIPLEX:
        value->multiplex.ns = 0;
        value->multiplex.flags = PAPI_MULTIPLEX_DEFAULT;
        return PAPI_get_multiplex(value->multiplex.eventset);
    case PAPI_DOMAIN:
        error = papi_set_check(papi_set(value->domain.eventset), SET_TIED);
        if (!error)
            value->domain.domain = papi_set(value->domain.eventset)->domain;
        return error;
    case PAPI_GRANUL:
        value->granularity.granularity = PAPI_GRN_THR;
        return papi_set_check(papi_set(value->granularity.eventset), SET_ANY);
    case PAPI_INHERIT:
        value->inherit.inherit = PAPI_INHERIT_NONE;
        return papi_set_check(papi_set(value->inherit.eventset), SET_ANY);
    case PAPI_PRELOAD:
        value->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        break;
    case PAPI_HWINFO:
        value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
        break;
    case PAPI_EXEINFO:
        value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
        break;
    case PAPI_SHLIBINFO:
        value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
        return value->shlib_info ? PAPI_OK : PAPI_ENOMEM;
    case PAPI_COMPONENTINFO:
        value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
        break;
    default:
        return refuse(option);
    }
    return PAPI_OK;
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    int error =
        option == PAPI_DEBUG || option == PAPI_LIB_VERSION ? PAPI_OK : check_component(component);

    if (error)
        return error;
    switch (option) {
    case PAPI_LIB_VERSION:
        return PAPI_VERSION;
    case PAPI_CLOCKRATE:
        return PAPI_get_hardware_info()->cpu_max_mhz;
    case PAPI_MAX_CPUS:
        return PAPI_get_hardware_info()->ncpu;
    case PAPI_MAX_HWCTRS:
    case PAPI_MAX_MPX_CTRS:
        return COUNTER_SET_MOST;
    case PAPI_DEFDOM:
        return papi_component(component)->default_domain;
    case PAPI_DEFGRN:
        return PAPI_GRN_THR;
    default:
        return value ? fill_option(option, value, component) : papi_fail(PAPI_EINVAL);
    }
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    return PAPI_get_cmp_opt(option, value, COMPONENT_CPU);
}
