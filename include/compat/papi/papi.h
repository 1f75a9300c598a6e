/* PAPI 7.0's C interface to sonde's counters. See docs/papi.md. Unless a comment says otherwise, a
 * call returns PAPI_OK or a negative PAPI_E code. */
#ifndef SONDE_PAPI_H
#define SONDE_PAPI_H

#include "papiStdEventDefs.h"
#include "papi_constants.h"
#include "papi_devices.h"
#include "papi_types.h"

/* Programs count on papi.h for these. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The library. PAPI_library_init takes PAPI_VER_CURRENT, and returns it on success. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
void PAPI_shutdown(void);
char *PAPI_strerror(int error); /* NULL for no PAPI error */
void PAPI_perror(const char *prefix);
int PAPI_set_debug(int level);
#define PAPI_descr_error(error) PAPI_strerror(error)

/* Events. `name` of PAPI_event_code_to_name holds PAPI_MAX_STR_LEN bytes. */
int PAPI_event_name_to_code(const char *name, int *code);
int PAPI_event_code_to_name(int code, char *name);
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);
int PAPI_get_event_component(int code);
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)

/* Event sets. `*set` must be PAPI_NULL before it is created. When a call on several events fails
 * after the first, it returns how many it did. */
int PAPI_create_eventset(int *set);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_add_event(int set, int code);
int PAPI_add_named_event(int set, const char *name);
int PAPI_add_events(int set, int *codes, int count);
int PAPI_remove_event(int set, int code);
int PAPI_remove_named_event(int set, const char *name);
int PAPI_remove_events(int set, int *codes, int count);
int PAPI_cleanup_eventset(int set);
int PAPI_destroy_eventset(int *set);
int PAPI_num_events(int set);
int PAPI_list_events(int set, int *codes, int *count);
int PAPI_state(int set, int *state);
int PAPI_get_eventset_component(int set);
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
int PAPI_get_multiplex(int set);

/* Counting. A set counts the thread that starts it. */
int PAPI_start(int set);
int PAPI_stop(int set, long long *values);
int PAPI_read(int set, long long *values);
int PAPI_read_ts(int set, long long *values, long long *cycles);
int PAPI_accum(int set, long long *values);
int PAPI_reset(int set);
int PAPI_write(int set, long long *values);
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
int PAPI_get_overflow_event_index(int set, long long vector, int *places, int *count);

/* Options. */
int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);

/* Components. */
int PAPI_num_components(void);
const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_get_component_index(const char *name);
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);
int PAPI_num_hwctrs(void);
int PAPI_num_cmp_hwctrs(int component);

/* Threads. */
int PAPI_thread_init(unsigned long (*identify)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *count);
int PAPI_get_thr_specific(int tag, void **value);
int PAPI_set_thr_specific(int tag, void *value);
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/* Clocks: `real` is the wall clock, and `virt` the CPU time of the calling thread. */
long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

/* The machine and the process. */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);

/* Regions and rates. These initialize the library themselves. */
int PAPI_hl_region_begin(const char *region);
int PAPI_hl_read(const char *region);
int PAPI_hl_region_end(const char *region);
int PAPI_hl_stop(void);
int PAPI_flops_rate(int event, float *real_time, float *cpu_time, long long *operations,
                    float *rate);
int PAPI_flips_rate(int event, float *real_time, float *cpu_time, long long *instructions,
                    float *rate);
int PAPI_ipc(float *real_time, float *cpu_time, long long *instructions, float *ipc);
int PAPI_epc(int event, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *core_cycles, long long *events, float *epc);
int PAPI_rate_stop(void);

/* These return PAPI_ENOSUPP. */
int PAPI_attach(int set, unsigned long thread);
int PAPI_detach(int set);
int PAPI_profil(void *buffer, unsigned size, vptr_t offset, unsigned scale, int set, int code,
                int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *ranges, int count, int set, int code, int threshold, int flags);
int PAPI_enum_dev_type(int modifier, void **type);
int PAPI_get_dev_type_attr(void *type, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *type, int device, PAPI_dev_attr_e attribute, void *value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
