/* rocprofiler-systems' user API over sonde's regions and trace. Names are copied. */
#ifndef SONDE_ROCPROFSYS_USER_H
#define SONDE_ROCPROFSYS_USER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum ROCPROFSYS_USER_ERROR {
    ROCPROFSYS_USER_SUCCESS,
    ROCPROFSYS_USER_ERROR_NO_BINDING,
    ROCPROFSYS_USER_ERROR_BAD_VALUE,
    ROCPROFSYS_USER_ERROR_INVALID_CATEGORY,
    ROCPROFSYS_USER_ERROR_INTERNAL,
    ROCPROFSYS_USER_ERROR_LAST
};

typedef struct rocprofsys_annotation {
    const char *name;
    uintptr_t type;
    void *value;
} rocprofsys_annotation_t;

/* Resume and pause the whole process, or the calling thread. */
int rocprofsys_user_start_trace(void);
int rocprofsys_user_stop_trace(void);
int rocprofsys_user_start_thread_trace(void);
int rocprofsys_user_stop_thread_trace(void);

int rocprofsys_user_push_region(const char *name);
int rocprofsys_user_pop_region(const char *name);

/* A mark in the trace. */
int rocprofsys_user_progress(const char *name);

/* As those above: the annotations are not kept. */
int rocprofsys_user_push_annotated_region(const char *name, rocprofsys_annotation_t *annotations,
                                          size_t count);
int rocprofsys_user_pop_annotated_region(const char *name, rocprofsys_annotation_t *annotations,
                                         size_t count);
int rocprofsys_user_annotated_progress(const char *name, rocprofsys_annotation_t *annotations,
                                       size_t count);

const char *rocprofsys_user_error_string(int error);

#ifdef __cplusplus
}
#endif

#endif
