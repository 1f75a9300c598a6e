/* The program's files and its memory. */
#include "compat/papi/errors.h"
#include "runtime/core/fields.h"
#include "runtime/core/objects.h"
#include "runtime/core/once.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static PAPI_exe_info_t executable;

static void map_segments(const struct loaded_object *object, PAPI_address_map_t *map)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        char *start = (char *)(object->bias + segment->p_vaddr);

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            map->text_start = map->text_start ? map->text_start : start;
            map->text_end = start + segment->p_memsz;
        } else if (segment->p_type == PT_LOAD && segment->p_flags & PF_W) {
            map->data_start = map->data_start ? map->data_start : start;
            map->data_end = map->bss_start = start + segment->p_filesz;
            map->bss_end = start + segment->p_memsz;
        }
    }
}

static int map_first(const struct loaded_object *object, void *map)
{
    map_segments(object, map);
    return 1;
}

static void read_executable(void)
{
    int saved_errno = errno;

    if (readlink("/proc/self/exe", executable.fullname, PAPI_HUGE_STR_LEN - 1) < 0)
        snprintf(executable.fullname, PAPI_HUGE_STR_LEN, "%s", program_invocation_name);
    snprintf(executable.address_info.name, PAPI_HUGE_STR_LEN, "%s", basename(executable.fullname));
    objects_visit(map_first, &executable.address_info);
    errno = saved_errno;
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    static struct once once;

    run_once(&once, read_executable);
    return &executable;
}

static int map_library(const struct loaded_object *object, void *context)
{
    PAPI_shlib_info_t *libraries = context;

    if (!strchr(object->path, '/'))
        return 0; /* the program, or the vDSO */
    PAPI_address_map_t *maps =
        reallocarray(libraries->map, (size_t)libraries->count + 1, sizeof *maps);

    if (!maps)
        return PAPI_ENOMEM;
    PAPI_address_map_t *map = memset(&maps[libraries->count++], 0, sizeof *map);

    libraries->map = maps;
    snprintf(map->name, sizeof map->name, "%s", object->path);
    map_segments(object, map);
    return 0;
}

/* The answer lasts until the thread asks again. */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    static _Thread_local PAPI_shlib_info_t libraries;

    libraries.count = 0;
    if (objects_visit(map_library, &libraries) == 0)
        return &libraries;
    papi_fail(PAPI_ENOMEM);
    return NULL;
}

static void note_memory_field(const char *key, const char *value, void *context)
{
    PAPI_dmem_info_t *info = context;
    const struct {
        const char *key;
        long long *total;
    } fields[] = {
        {"VmPeak", &info->peak},    {"VmSize", &info->size},
        {"VmRSS", &info->resident}, {"VmHWM", &info->high_water_mark},
        {"RssFile", &info->shared}, {"RssShmem", &info->shared},
        {"VmExe", &info->text},     {"VmLib", &info->library},
        {"VmData", &info->heap},    {"VmLck", &info->locked},
        {"VmStk", &info->stack},    {"VmPTE", &info->pte},
    };

    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (strcmp(key, fields[i].key) == 0)
            *fields[i].total += strtoll(value, NULL, 10);
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *info)
{
    if (!info)
        return papi_fail(PAPI_EINVAL);
    *info = (PAPI_dmem_info_t){.pagesize = sysconf(_SC_PAGESIZE)};
    if (!fields_read(FIELDS_OWN_STATUS, note_memory_field, info))
        return papi_fail_because(PAPI_ESYS, "cannot read " FIELDS_OWN_STATUS);
    return PAPI_OK;
}
