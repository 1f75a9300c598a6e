/* The types of PAPI 7.0, with the same layout. Include papi.h, not this file. */
#ifndef SONDE_PAPI_TYPES_H
#define SONDE_PAPI_TYPES_H

#include "papi_constants.h"

/* Older programs spell their counters so. */
#define long_long long long
#define u_long_long unsigned long long

typedef void *vptr_t;
typedef unsigned long PAPI_thread_id_t;
typedef char *PAPI_user_defined_events_file_t;
typedef int (*PAPI_debug_handler_t)(int error);
/* Bit N of `vector` is set if the event at place N overflowed. */
typedef void (*PAPI_overflow_handler_t)(int set, void *pc, long long vector, void *context);

typedef struct {
    unsigned int event_code;
    char symbol[PAPI_HUGE_STR_LEN], short_descr[PAPI_MIN_STR_LEN], long_descr[PAPI_HUGE_STR_LEN];
    int component_index;
    char units[PAPI_MIN_STR_LEN];
    int location, data_type, value_type, timescope, update_type, update_freq;
    unsigned int count; /* of `code` and `name`; 0 for a preset that does not count here */
    unsigned int event_type;
    char derived[PAPI_MIN_STR_LEN], postfix[PAPI_2MAX_STR_LEN];
    unsigned int code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char note[PAPI_HUGE_STR_LEN]; /* where the number comes from, or why there is none */
} PAPI_event_info_t;

typedef struct {
    char name[PAPI_MAX_STR_LEN], short_name[PAPI_MIN_STR_LEN], description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN], support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN], disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled, initialized, CmpIdx;
    int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
    int default_domain, available_domains, default_granularity, available_granularities;
    int hardware_intr_sig, component_type;
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[8];
    unsigned int hardware_intr : 1, precise_intr : 1, posix1b_timers : 1, kernel_profile : 1;
    unsigned int kernel_multiplex : 1, fast_counter_read : 1, fast_real_timer : 1;
    unsigned int fast_virtual_timer : 1, attach : 1, attach_must_ptrace : 1, cntr_umasks : 1;
    unsigned int cpu : 1, inherit : 1, reserved_bits : 19;
} PAPI_component_info_t;

/* The machine. */

typedef struct {
    int type, num_entries, page_size, associativity;
} PAPI_mh_tlb_info_t;

typedef struct {
    int type, size, line_size, num_lines, associativity;
} PAPI_mh_cache_info_t;

typedef struct {
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

typedef struct {
    int ncpu;    /* CPUs of a NUMA node */
    int threads; /* of a core */
    int cores;   /* of a socket */
    int sockets, nnodes, totalcpus, vendor;
    char vendor_string[PAPI_MAX_STR_LEN];
    int model;
    char model_string[PAPI_MAX_STR_LEN];
    float revision;
    int cpuid_family, cpuid_model, cpuid_stepping, cpu_max_mhz, cpu_min_mhz;
    PAPI_mh_info_t mem_hierarchy;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN], virtual_vendor_version[PAPI_MAX_STR_LEN];
    float mhz;
    int clock_mhz, reserved[8];
} PAPI_hw_info_t;

/* The process. */

typedef struct {
    char name[PAPI_HUGE_STR_LEN];
    vptr_t text_start, text_end, data_start, data_end, bss_start, bss_end;
} PAPI_address_map_t;

typedef struct {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info;
} PAPI_exe_info_t;

typedef struct {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/* In KiB, except for `pagesize`, which is in bytes. */
typedef struct {
    long long peak, size, resident, high_water_mark, shared, text, library, heap, locked, stack;
    long long pagesize, pte;
} PAPI_dmem_info_t;

typedef struct {
    int num;
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

typedef struct {
    void *pr_base;
    unsigned pr_size;
    vptr_t pr_off;
    unsigned pr_scale;
} PAPI_sprofil_t;

/* Options. */

typedef struct {
    char lib_preload_env[PAPI_MAX_STR_LEN], lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN], lib_dir_sep;
} PAPI_preload_info_t;

typedef struct {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct {
    int eventset, inherit;
} PAPI_inherit_option_t;

typedef struct {
    int def_cidx, eventset, granularity;
} PAPI_granularity_option_t;

typedef struct {
    int def_cidx, eventset, domain;
} PAPI_domain_option_t;

typedef struct {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

typedef struct {
    int eventset;
    unsigned int cpu_num;
} PAPI_cpu_option_t;

typedef struct {
    int eventset, ns, flags;
} PAPI_multiplex_option_t;

typedef struct {
    int timer_sig, timer_num, timer_us;
} PAPI_mpx_info_t;

typedef struct {
    int itimer_num, itimer_sig, ns, flags;
} PAPI_itimer_option_t;

typedef struct {
    int eventset;
    vptr_t start, end;
    int start_off, end_off;
} PAPI_addr_range_option_t;

typedef union {
    PAPI_preload_info_t preload;
    PAPI_debug_option_t debug;
    PAPI_inherit_option_t inherit;
    PAPI_granularity_option_t granularity, defgranularity;
    PAPI_domain_option_t domain, defdomain;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_multiplex_option_t multiplex;
    PAPI_itimer_option_t itimer;
    PAPI_hw_info_t *hw_info;
    PAPI_shlib_info_t *shlib_info;
    PAPI_exe_info_t *exe_info;
    PAPI_component_info_t *cmp_info;
    PAPI_addr_range_option_t addr;
    PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

#endif
