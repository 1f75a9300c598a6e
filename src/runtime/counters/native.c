/* Events by the CPU's own names, through libpfm4, which is loaded when one is first asked for. */
#include "runtime/core/once.h"
#include "runtime/counters/catalog.h"
#include "runtime/counters/installed.h"
#include "runtime/counters/perf.h"
#include "runtime/counters/plugins.h"

#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>

/* libpfm4 declares this in a header that clashes with the kernel's. */
struct perf_encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

#define PFM_FUNCTIONS(X)     \
    X(initialize)            \
    X(get_os_event_encoding) \
    X(get_pmu_info) X(get_event_info) X(get_event_next) X(get_event_attr_info) X(strerror)

static struct {
#define DECLARE(name) __typeof__(pfm_##name) *name;
    PFM_FUNCTIONS(DECLARE)
    bool was_tried, is_loaded, knows_cpu;
} pfm;

static bool describe_pmu(int number, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return pfm.get_pmu_info(number, pmu) == PFM_SUCCESS && pmu->is_present;
}

static void load(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
    char path[PATH_MAX];

    /* The tarball's copy comes second, since the system's is likelier to know the system's CPU. */
    if (!library && installed_path("sonde-bundled/libpfm-sonde.so.4", path))
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library;
    pfm_pmu_info_t pmu;

#define RESOLVE(name) is_whole = is_whole && (*(void **)&pfm.name = dlsym(library, "pfm_" #name));
    PFM_FUNCTIONS(RESOLVE)
    pfm.is_loaded = is_whole && pfm.initialize() == PFM_SUCCESS;
    for (int number = 0; pfm.is_loaded && number < PFM_PMU_MAX; number++)
        pfm.knows_cpu |= describe_pmu(number, &pmu) && pmu.type == PFM_PMU_TYPE_CORE;
    pfm.was_tried = true;
}

/* Returns 0, -ENOENT if libpfm4 is not installed, or else the error of `problem`. */
static int load_once(struct counter_problem *problem)
{
    static struct once once;
    int refusal = pfm.was_tried ? 0 : plugins_check_loader(problem);

    if (refusal != 0)
        return refusal;
    run_once(&once, load);
    return pfm.is_loaded ? 0 : -ENOENT;
}

static int encode(const char *name, int modes, struct perf_event_attr *attr, int *index)
{
    struct perf_encoding encoding = {.attr = attr, .size = sizeof encoding};

    *attr = (struct perf_event_attr){.size = sizeof *attr};
    int result = pfm.get_os_event_encoding(name, modes, PFM_OS_PERF_EVENT_EXT, &encoding);
    *index = encoding.index;
    return result;
}

/* The modes that the name itself asks for, as with ":k"; 0 if it follows the default. */
static uint16_t domains_of(const char *name, const struct perf_event_attr *as_user)
{
    struct perf_event_attr as_kernel;
    int index;

    if (encode(name, PFM_PLM0, &as_kernel, &index) != PFM_SUCCESS ||
        as_kernel.exclude_kernel != as_user->exclude_kernel)
        return 0;
    return (as_user->exclude_user ? 0 : COUNTER_USER_MODE) |
           (as_user->exclude_kernel ? 0 : COUNTER_KERNEL_MODE);
}

/* The kernel's events happen in kernel mode, but for faults and clocks. */
static int try_kernel_event(struct perf_code code, struct counter_event *event,
                            struct counter_problem *problem)
{
    bool is_software = code.type == PERF_TYPE_SOFTWARE;
    bool is_clock = perf_is_clock(code.type, code.config);
    bool is_fault = is_software && (code.config == PERF_COUNT_SW_PAGE_FAULTS ||
                                    code.config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                                    code.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);

    event->label = COUNTER_KERNEL;
    event->unit = is_clock ? "ns" : "";
    if (!is_clock && !is_fault && code.domains == COUNTER_USER_MODE)
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "it happens only in kernel mode, and would read 0", "leave out `:u`");
    if (code.domains == 0)
        code.domains = COUNTER_USER_MODE | (is_clock ? 0 : COUNTER_KERNEL_MODE);
    return perf_try(code, event, problem);
}

/* The modifiers, such as ":h" and ":mg", that choose what no counter of sonde's would count. */
static bool names_other_modes(const struct perf_event_attr *attr)
{
    return (attr->exclude_user && attr->exclude_kernel) || attr->exclude_host;
}

static int try_name(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    pfm_event_info_t info = {.size = sizeof info};
    struct perf_event_attr attr;
    int index, result = encode(name, PFM_PLM3, &attr, &index);

    if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL)
        return -ENOENT;
    if (result != PFM_SUCCESS)
        return counter_fail(problem, COUNTER_UNKNOWN_NAME, -ENOENT, pfm.strerror(result),
                            "check what follows the colon");
    if (!*event->meaning && pfm.get_event_info(index, PFM_OS_NONE, &info) == PFM_SUCCESS)
        snprintf(event->meaning, sizeof event->meaning, "%s", info.desc ? info.desc : "");
    if (names_other_modes(&attr))
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "a hypervisor's or a guest's events cannot be counted",
                            "use `:u` or `:k`");
    struct perf_code code = {attr.type, domains_of(name, &attr), attr.config, attr.config1,
                             attr.config2};
    return perf_needs_pmu(code.type) ? perf_try(code, event, problem)
                                     : try_kernel_event(code, event, problem);
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    /* Only a name with a colon is surely meant for libpfm4; any other may be a slip. */
    bool looks_native = strchr(name, ':') && !strstr(name, ":::");
    char packed[COUNTER_NAME_BYTES], *end = packed;

    /* libpfm4 would stop at a comma, and count what stands before it. */
    if (strchr(name, ',') || strstr(name, ":::"))
        return -ENOENT;
    int result = load_once(looks_native ? problem : NULL);
    if (result != 0 && !looks_native)
        return -ENOENT;
    if (result != 0)
        return result != -ENOENT
                   ? result
                   : counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                                  "native events need libpfm.so.4", "install libpfm4");
    for (; *name; name++)
        if (*name != ' ' && *name != '\t')
            *end++ = *name;
    *end = '\0';
    result = try_name(packed, event, problem);
    if (result == -ENOENT && looks_native && !pfm.knows_cpu && strncasecmp(packed, "perf::", 6))
        return counter_fail(problem, COUNTER_UNKNOWN_CPU, -ENODEV, "libpfm4 does not know this CPU",
                            "install a newer libpfm4, or use a generic event");
    return result;
}

extern const struct counter_source native_source;

static int show(const pfm_pmu_info_t *pmu, const pfm_event_info_t *info,
                const pfm_event_attr_info_t *mask, counter_visitor *visitor, void *context)
{
    struct counter_event event = {.unit = "", .source = &native_source};
    struct counter_problem problem;
    const char *meaning = mask ? mask->desc : info->desc;

    snprintf(event.name, sizeof event.name, "%s::%s%s%s", pmu->name, info->name, mask ? ":" : "",
             mask ? mask->name : "");
    snprintf(event.meaning, sizeof event.meaning, "%s", meaning ? meaning : "");
    int result = catalog_find(event.name) ? -ENOENT : try_name(event.name, &event, &problem);
    if (result != 0)
        event.source = NULL;
    return result == -ENOENT ? 0 : visitor(&event, result ? &problem : NULL, context);
}

static int list_event(const pfm_pmu_info_t *pmu, int index, counter_visitor *visitor, void *context)
{
    pfm_event_info_t info = {.size = sizeof info};
    int result = 0, masks = 0;

    /* Each tracepoint takes the kernel tens of milliseconds to close. */
    if (pfm.get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS ||
        (info.desc && strcmp(info.desc, "tracepoint") == 0))
        return 0;
    for (int i = 0; i < info.nattrs && result == 0; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK) {
            masks++;
            result = show(pmu, &info, &mask, visitor, context);
        }
    }
    return masks ? result : show(pmu, &info, NULL, visitor, context);
}

static int list(counter_visitor *visitor, void *context)
{
    pfm_pmu_info_t pmu;
    int result = 0;

    if (load_once(NULL) != 0)
        return 0;
    for (int number = 0; number < PFM_PMU_MAX && result == 0; number++)
        if (describe_pmu(number, &pmu) && pmu.type != PFM_PMU_TYPE_UNCORE)
            for (int index = pmu.first_event; index >= 0 && result == 0;
                 index = pfm.get_event_next(index))
                result = list_event(&pmu, index, visitor, context);
    return result;
}

const struct counter_source native_source = {
    .label = COUNTER_HARDWARE,
    .find = find,
    .list = list,
    PERF_OPERATIONS,
};
