/* Software-defined events: PAPI's interface to sonde's registry, for libraries that publish numbers
 * about themselves. Build with `pkg-config --cflags --libs sonde-sde`.
 * Calls return SDE_OK or a negative code. With a NULL handle they succeed and do nothing. */
#ifndef SONDE_SDE_LIB_H
#define SONDE_SDE_LIB_H

#include <stddef.h>
#include <stdint.h>
/* Programs count on getting these from here. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mode is one of the first two, or-ed with one of the next two. */
#define PAPI_SDE_RO 0x00
#define PAPI_SDE_RW 0x01
#define PAPI_SDE_DELTA 0x00
#define PAPI_SDE_INSTANT 0x10

#define PAPI_SDE_long_long 0
#define PAPI_SDE_int 1
#define PAPI_SDE_double 2
#define PAPI_SDE_float 3

#define PAPI_SDE_SUM 0
#define PAPI_SDE_MAX 1
#define PAPI_SDE_MIN 2

#define SDE_OK 0
#define SDE_EINVAL (-1)
#define SDE_ENOMEM (-2)
#define SDE_ECMP (-4)
#define SDE_ENOEVNT (-7)
#define SDE_EMISC (-14)

#define register_fp_counter register_counter_cb
#define papi_sde_register_fp_counter papi_sde_register_counter_cb
#define destroy_counter unregister_counter
#define papi_sde_destroy_counter papi_sde_unregister_counter
#define destroy_counting_set unregister_counter
#define papi_sde_destroy_counting_set papi_sde_unregister_counter

#ifdef __cplusplus
extern "C" {
#endif

typedef void *papi_handle_t;
/* For a double or a float it returns the bits of a double. */
typedef long long (*papi_sde_fptr_t)(void *argument);
typedef int (*papi_sde_cmpr_fptr_t)(const void *left, const void *right);

/* A counting set reads as a list of these. The reader frees each, and its `ptr`. */
typedef struct cset_list_object_s {
    uint32_t count;
    uint32_t type_id;
    size_t type_size;
    void *ptr;
    struct cset_list_object_s *next;
} cset_list_object_t;

/* The same name gives the same handle. */
papi_handle_t papi_sde_init(const char *library);
int papi_sde_shutdown(papi_handle_t library);
/* While a library is disabled, its calls succeed and do nothing. NULL means all libraries. */
int papi_sde_enable(papi_handle_t library);
int papi_sde_disable(papi_handle_t library);

int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
                              void *variable);
int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument);
int papi_sde_unregister_counter(papi_handle_t library, const char *name);
int papi_sde_describe_counter(papi_handle_t library, const char *name, const char *text);
int papi_sde_add_counter_to_group(papi_handle_t library, const char *name, const char *group,
                                  uint32_t operation);
void *papi_sde_get_counter_handle(papi_handle_t library, const char *name);

int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter);
int papi_sde_inc_counter(void *counter, long long amount);
int papi_sde_reset_counter(void *counter);

/* Publishes NAME and NAME:CNT; with `compare` also NAME:MIN, :Q1, :MED, :Q3 and :MAX. */
int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t size,
                             papi_sde_cmpr_fptr_t compare, void **recorder);
int papi_sde_record(void *recorder, size_t size, const void *value);
int papi_sde_reset_recorder(void *recorder);
int papi_sde_compare_long_long(const void *left, const void *right);
int papi_sde_compare_int(const void *left, const void *right);
int papi_sde_compare_double(const void *left, const void *right);
int papi_sde_compare_float(const void *left, const void *right);

/* Two elements are the same if their type_id and their first key_size bytes are. */
int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **set);
int papi_sde_counting_set_insert(void *set, size_t size, size_t key_size, const void *element,
                                 uint32_t type_id);
int papi_sde_counting_set_remove(void *set, size_t key_size, const void *element, uint32_t type_id);

typedef struct papi_sde_fptr_struct_s {
    papi_handle_t (*init)(const char *);
    int (*shutdown)(papi_handle_t);
    int (*register_counter)(papi_handle_t, const char *, int, int, void *);
    int (*register_counter_cb)(papi_handle_t, const char *, int, int, papi_sde_fptr_t, void *);
    int (*unregister_counter)(papi_handle_t, const char *);
    int (*describe_counter)(papi_handle_t, const char *, const char *);
    int (*add_counter_to_group)(papi_handle_t, const char *, const char *, uint32_t);
    int (*create_counter)(papi_handle_t, const char *, int, void **);
    int (*inc_counter)(void *, long long);
    int (*create_recorder)(papi_handle_t, const char *, size_t, papi_sde_cmpr_fptr_t, void **);
    int (*create_counting_set)(papi_handle_t, const char *, void **);
    int (*counting_set_insert)(void *, size_t, size_t, const void *, uint32_t);
    int (*counting_set_remove)(void *, size_t, const void *, uint32_t);
    int (*record)(void *, size_t, const void *);
    int (*reset_recorder)(void *);
    int (*reset_counter)(void *);
    void *(*get_counter_handle)(papi_handle_t, const char *);
} papi_sde_fptr_struct_t;

/* A library may define this to declare its events to a tool that lists them. It may pass NULL for
 * variables, callbacks and the places for handles. */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *calls);

#define POPULATE_SDE_FPTR_STRUCT(calls)                               \
    do {                                                              \
        (calls).init = papi_sde_init;                                 \
        (calls).shutdown = papi_sde_shutdown;                         \
        (calls).register_counter = papi_sde_register_counter;         \
        (calls).register_counter_cb = papi_sde_register_counter_cb;   \
        (calls).unregister_counter = papi_sde_unregister_counter;     \
        (calls).describe_counter = papi_sde_describe_counter;         \
        (calls).add_counter_to_group = papi_sde_add_counter_to_group; \
        (calls).create_counter = papi_sde_create_counter;             \
        (calls).inc_counter = papi_sde_inc_counter;                   \
        (calls).create_recorder = papi_sde_create_recorder;           \
        (calls).create_counting_set = papi_sde_create_counting_set;   \
        (calls).counting_set_insert = papi_sde_counting_set_insert;   \
        (calls).counting_set_remove = papi_sde_counting_set_remove;   \
        (calls).record = papi_sde_record;                             \
        (calls).reset_recorder = papi_sde_reset_recorder;             \
        (calls).reset_counter = papi_sde_reset_counter;               \
        (calls).get_counter_handle = papi_sde_get_counter_handle;     \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
