/* The part of OpenMP 5's tool interface that sonde uses. GCC has no omp-tools.h. */
#ifndef SONDE_PRELOAD_OPENMP_OMPT_ABI_H
#define SONDE_PRELOAD_OPENMP_OMPT_ABI_H

#include <stdint.h>

enum ompt_event {
    OMPT_PARALLEL_BEGIN = 3,
    OMPT_PARALLEL_END = 4,
    OMPT_TASK_SCHEDULE = 6,
    OMPT_IMPLICIT_TASK = 7,
    OMPT_SYNC_REGION_WAIT = 16,
    OMPT_MUTEX_ACQUIRE = 26,
    OMPT_MUTEX_ACQUIRED = 27,
    OMPT_NEST_LOCK = 28,
    OMPT_EVENTS = 64, /* above all that there are */
};

enum { OMPT_BEGIN = 1 };
enum { OMPT_SET_ALWAYS = 5 };
enum { OMPT_TASK_INITIAL = 1, OMPT_PARALLEL_LEAGUE = 0x40000000 };

enum ompt_mutex {
    OMPT_MUTEX_LOCK = 1,
    OMPT_MUTEX_NEST_LOCK = 3,
    OMPT_MUTEX_CRITICAL = 5,
    OMPT_MUTEX_ATOMIC = 6,
    OMPT_MUTEX_ORDERED = 7,
};

enum ompt_sync {
    OMPT_SYNC_BARRIER = 1,
    OMPT_SYNC_EXPLICIT = 3,
    OMPT_SYNC_TASKWAIT = 5,
    OMPT_SYNC_TASKGROUP = 6,
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int device, uint64_t *data);
    void (*finalize)(uint64_t *data);
    uint64_t data;
};

typedef struct ompt_tool *ompt_start(unsigned version, const char *library);
typedef int ompt_set_callback(enum ompt_event event, ompt_function *callback);
typedef int ompt_get_callback(enum ompt_event event, ompt_function **callback);
typedef int ompt_get_task_info(int level, int *flags, void **task, void **frame, void **parallel,
                               int *index);

#endif
