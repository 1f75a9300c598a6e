/* ROCTx over sonde's regions and trace. Messages are copied. */
#ifndef SONDE_ROCTX_H
#define SONDE_ROCTX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t roctx_range_id_t;
typedef uint64_t roctx_thread_id_t;

/* A moment in the trace. */
void roctxMarkA(const char *message);

/* Nested ranges of one thread. Both return the range's level, from 0, or a negative number, as
 * when there is none to pop. */
int roctxRangePushA(const char *message);
int roctxRangePop(void);

/* A range that may overlap others, and that any thread may stop. */
roctx_range_id_t roctxRangeStartA(const char *message);
void roctxRangeStop(roctx_range_id_t id);

/* These return 0 on success. A `thread` of 0 stands for all of the process. */
int roctxProfilerPause(roctx_thread_id_t thread);
int roctxProfilerResume(roctx_thread_id_t thread);
int roctxGetThreadId(roctx_thread_id_t *thread);
int roctxNameOsThread(const char *name);

#define roctxMark(message) roctxMarkA(message)
#define roctxRangePush(message) roctxRangePushA(message)
#define roctxRangeStart(message) roctxRangeStartA(message)

#ifdef __cplusplus
}
#endif

#endif
