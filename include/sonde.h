/* sonde: time named regions, and count events. Build with `pkg-config --cflags --libs sonde`.
 * Functions return 0 or a negative errno, and leave errno itself alone. */
#ifndef SONDE_H
#define SONDE_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Begin and end a region of the calling thread. Regions nest. The name is copied. */
int sonde_begin(const char *name);
int sonde_end(const char *name);

/* Times the rest of the enclosing block, however it is left. */
#define SONDE_SCOPE(name) SONDE_SCOPE_NUMBERED_(name, __COUNTER__)

/* Wall-clock figures. Later versions add fields only at the end. */
struct sonde_region {
    const char *name;       /* valid for good */
    int thread;             /* the kernel's id; 0 in a sum over threads */
    int depth;              /* 1 for an outermost region; 0 in a query */
    uint64_t calls;         /* with the next two kinds */
    uint64_t open_calls;    /* that are open now */
    uint64_t unended_calls; /* that their thread or the region around them left open */
    double total_s, self_s; /* of all calls; self leaves out the regions inside */
    double mean_s, min_s, max_s, stddev_s; /* of one call that has ended */
};

enum sonde_threads { SONDE_THIS_THREAD, SONDE_ALL_THREADS };

/* Adds up all paths that end in this name. `size` is `sizeof *region`. */
int sonde_query(const char *name, enum sonde_threads threads, struct sonde_region *region,
                size_t size);

/* Shows every path of every thread to the visitor, parents first. If the visitor returns other than
 * 0, the visit ends with that result. */
typedef int sonde_visitor(const struct sonde_region *region, void *context);
int sonde_visit(sonde_visitor *visitor, void *context);

/* Prints every thread's tree. */
int sonde_print(FILE *file);

/* Of a total only the change matters; a level is read as it is. */
enum sonde_quantity { SONDE_TOTAL, SONDE_LEVEL };

/* Publishes a variable as the event sde:::LIB::NAME; `name` is "LIB::NAME". The texts are copied,
 * and `meaning` may be NULL. Any thread may read the variable until the event is withdrawn, which
 * unloading the library does too. Its last value then stands. */
int sonde_publish(const char *name, const int64_t *variable, enum sonde_quantity quantity,
                  const char *meaning);
int sonde_withdraw(const char *name);

/* Counts events on the calling thread from now on. `events` is a comma list of the names that
 * `sonde events` shows. On failure `*counters` is NULL, and `error`, which may be NULL, has the
 * event's name, the reason and a remedy. */
struct sonde_counters;
int sonde_counters_open(const char *events, struct sonde_counters **counters, char *error,
                        size_t error_size);

/* One value for each event, in the order of the list. -ERANGE if `room` is too few. */
int sonde_counters_read(struct sonde_counters *counters, int64_t *values, size_t room);
int sonde_counters_reset(struct sonde_counters *counters);
/* Accepts NULL. */
void sonde_counters_close(struct sonde_counters *counters);

/* The texts are valid until the close. Later versions add fields only at the end. */
struct sonde_event {
    const char *name, *meaning;
    const char *unit;   /* "ns", "bytes" or "" */
    const char *source; /* "hardware", "kernel", "exact", "program", "estimate" or "perturbed" */
    int is_level;       /* a present value, and not the change since the open or reset */
    int is_double;      /* the value has the bits of a double */
    int is_scaled;      /* in the last read, because it took turns on the PMU */
};

/* Describes the event at `index`; -ERANGE past the last. `size` is `sizeof *event`. */
int sonde_counters_event(const struct sonde_counters *counters, size_t index,
                         struct sonde_event *event, size_t size);

/* The rest is for SONDE_SCOPE alone. */
void *sonde_scope_begin(const char *name);
void *sonde_scope_begin_counted(const char *name, size_t length);
void sonde_scope_end(void *scope);

#define SONDE_INLINE_ static inline __attribute__((always_inline, no_instrument_function))

/* A length that the compiler knows makes the name quicker to compare. */
SONDE_INLINE_ void *sonde_scope_enter_(const char *name)
{
    size_t length = name ? __builtin_strlen(name) : 0;

    return __builtin_constant_p(length) ? sonde_scope_begin_counted(name, length)
                                        : sonde_scope_begin(name);
}

SONDE_INLINE_ void sonde_scope_leave_(void *const *scope)
{
    sonde_scope_end(*scope);
}

#define SONDE_SCOPE_NUMBERED_(name, number) SONDE_SCOPE_NAMED_(name, number)
#define SONDE_SCOPE_NAMED_(name, number)                                                    \
    void *const sonde_scope_##number __attribute__((cleanup(sonde_scope_leave_), unused)) = \
        sonde_scope_enter_(name)

#ifdef __cplusplus
}
#endif

#endif
