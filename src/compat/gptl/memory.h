/* The size of the process, and its use of other resources. */
#ifndef SONDE_GPTL_MEMORY_H
#define SONDE_GPTL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/time.h>

/* In megabytes. */
struct gptl_memory {
    double size, resident, peak;
};

/* False if /proc does not tell. */
bool gptl_memory_read(struct gptl_memory *memory);

/* For GPTLdopr_memusage: prints a line if the resident set has grown enough since the last. */
void gptl_memory_log(const char *edge, const char *name, size_t length);
void gptl_memory_log_reset(void);

static inline double gptl_seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

#endif
