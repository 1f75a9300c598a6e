/* PAPI_get_hardware_info. What the kernel does not tell stays 0. */
#include "runtime/core/fields.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/once.h"

#include <errno.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CPU "/sys/devices/system/cpu/cpu0"

enum { KHZ_PER_MHZ = 1000, KIB = 1024 };

static PAPI_hw_info_t machine;

/* The text of a short file, or "". It lasts until the next call. */
static const char *line_of(const char *folder, const char *name)
{
    static char line[PAPI_HUGE_STR_LEN];
    char path[PAPI_2MAX_STR_LEN];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    kernel_file_text(path, line, sizeof line);
    return line;
}

static int number_in(const char *text)
{
    return (int)strtol(text, NULL, 0);
}

/* The length of a list such as "0-3,8". It is at least 1. */
static int list_length(const char *list)
{
    int length = 0;
    char *end;

    do {
        long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;

        length += (int)(last - first + 1);
        list = end + 1;
    } while (*end == ',');
    return length;
}

static void note_cpu_field(const char *key, const char *value, void *context)
{
    PAPI_hw_info_t *info = context;

    if (strcmp(key, "vendor_id") == 0) {
        snprintf(info->vendor_string, sizeof info->vendor_string, "%s", value);
        info->vendor = strcmp(value, "GenuineIntel") == 0   ? PAPI_VENDOR_INTEL
                       : strcmp(value, "AuthenticAMD") == 0 ? PAPI_VENDOR_AMD
                                                            : PAPI_VENDOR_UNKNOWN;
    } else if (strcmp(key, "model name") == 0) {
        snprintf(info->model_string, sizeof info->model_string, "%s", value);
    } else if (strcmp(key, "cpu family") == 0) {
        info->cpuid_family = number_in(value);
    } else if (strcmp(key, "model") == 0) {
        info->model = info->cpuid_model = number_in(value);
    } else if (strcmp(key, "stepping") == 0) {
        info->cpuid_stepping = number_in(value);
        info->revision = (float)info->cpuid_stepping;
    } else if (strcmp(key, "cpu MHz") == 0) {
        info->cpu_max_mhz = info->cpu_min_mhz = number_in(value);
    } else if (strcmp(key, "flags") == 0) {
        info->virtualized = strstr(value, " hypervisor") != NULL;
    }
}

static bool read_cache(int index, PAPI_mh_info_t *memory)
{
    char folder[PAPI_MAX_STR_LEN];

    snprintf(folder, sizeof folder, FIRST_CPU "/cache/index%d", index);
    int level = number_in(line_of(folder, "level"));

    if (level < 1 || level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
        return false;
    PAPI_mh_cache_info_t *cache = memory->level[level - 1].cache;
    char type = *line_of(folder, "type");

    for (int i = 1; i < PAPI_MH_MAX_LEVELS && cache->type; i++)
        cache++;
    cache->type = type == 'I'   ? PAPI_MH_TYPE_INST
                  : type == 'D' ? PAPI_MH_TYPE_DATA
                                : PAPI_MH_TYPE_UNIFIED;
    cache->size = number_in(line_of(folder, "size")) * KIB;
    cache->line_size = number_in(line_of(folder, "coherency_line_size"));
    cache->num_lines = cache->line_size ? cache->size / cache->line_size : 0;
    cache->associativity = number_in(line_of(folder, "ways_of_associativity"));
    if (level > memory->levels)
        memory->levels = level;
    return true;
}

static void read_machine(void)
{
    int saved_errno = errno,
        socket_cpus = list_length(line_of(FIRST_CPU, "topology/core_siblings_list"));
    int top_khz = number_in(line_of(FIRST_CPU, "cpufreq/cpuinfo_max_freq"));

    fields_read("/proc/cpuinfo", note_cpu_field, &machine);
    if (top_khz) {
        machine.cpu_max_mhz = top_khz / KHZ_PER_MHZ;
        machine.cpu_min_mhz =
            number_in(line_of(FIRST_CPU, "cpufreq/cpuinfo_min_freq")) / KHZ_PER_MHZ;
    }
    machine.clock_mhz = machine.cpu_max_mhz;
    machine.mhz = (float)machine.cpu_max_mhz;
    machine.totalcpus = list_length(line_of("/sys/devices/system/cpu", "online"));
    machine.threads = list_length(line_of(FIRST_CPU, "topology/thread_siblings_list"));
    machine.cores = socket_cpus / machine.threads;
    machine.sockets = (machine.totalcpus + socket_cpus - 1) / socket_cpus;
    machine.nnodes = list_length(line_of("/sys/devices/system/node", "online"));
    machine.ncpu = (machine.totalcpus + machine.nnodes - 1) / machine.nnodes;
    for (int index = 0; read_cache(index, &machine.mem_hierarchy);)
        index++;
    errno = saved_errno;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    static struct once once;

    run_once(&once, read_machine);
    return &machine;
}
