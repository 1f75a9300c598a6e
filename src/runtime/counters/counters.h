/* Counters: events by name, and sets that count them. Results are 0 or a negative errno.
 * One thread at a time may use a set. A `problem` may be NULL, and is written only on failure. */
#ifndef SONDE_COUNTERS_COUNTERS_H
#define SONDE_COUNTERS_COUNTERS_H

#include "runtime/export.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COUNTER_NAME_BYTES = 256, COUNTER_TEXT_BYTES = 512, COUNTER_SET_MOST = 64 };

/* Where a number comes from. */
enum counter_label {
    COUNTER_HARDWARE,
    COUNTER_KERNEL,
    COUNTER_EXACT,
    COUNTER_PROGRAM,
    COUNTER_ESTIMATE,
};

/* What the 64 bits of a value hold. The reader of a pointer owns what it points to. */
enum counter_value { COUNTER_INTEGER, COUNTER_DOUBLE_BITS, COUNTER_POINTER };

/* Why an event is missing. */
enum counter_cause {
    COUNTER_NO_CAUSE,       /* it is not: it opens */
    COUNTER_UNKNOWN_NAME,   /* -ENOENT; all the others belong to a known name */
    COUNTER_NO_PMU,         /* -ENODEV */
    COUNTER_NOT_SUPPORTED,  /* -EOPNOTSUPP: not on this CPU or kernel, or by no source */
    COUNTER_UNKNOWN_CPU,    /* -ENODEV: to libpfm4 */
    COUNTER_REFUSED,        /* -EPERM or -EACCES */
    COUNTER_NO_SYSTEM_CALL, /* -ENOSYS */
    COUNTER_NO_RESOURCE,    /* -EMFILE, -ENFILE or -ENOMEM */
    COUNTER_CONFLICT,       /* -ENOSPC: it does not fit beside the others; -EEXIST: it is there */
    COUNTER_MISUSE,         /* -EINVAL, -EBUSY or -E2BIG */
};

struct counter_problem {
    enum counter_cause cause;
    int error;
    char reason[COUNTER_TEXT_BYTES]; /* a clause in lower case; it need not name a known event */
    char remedy[COUNTER_TEXT_BYTES]; /* the same, or empty */
};

/* An event as perf_event_open names it. */
struct perf_code {
    uint32_t type;
    uint16_t domains; /* 0 to follow the set's */
    uint64_t config, config1, config2;
};

/* Plain data, which may be copied and kept. */
struct counter_event {
    char name[COUNTER_NAME_BYTES]; /* canonical */
    char meaning[COUNTER_TEXT_BYTES];
    const char *preset; /* "PAPI_TOT_CYC", or NULL */
    const char *unit;   /* "ns", "bytes", or "" for a plain count; lasts for good */
    enum counter_label label;
    enum counter_value value;
    bool is_instant; /* reads as its present value, and not as the change since the start */
    bool can_notify; /* its source tells of its overflow */
    bool has_trigger;
    struct perf_code trigger;            /* a perf event that grows as it does in user mode */
    const struct counter_source *source; /* NULL if it is missing */
    uint64_t code[4];                    /* the source's own */
};

/* "hardware", "kernel", "exact", "program" or "estimate". */
const char *counter_label_name(enum counter_label label) EXPORTED(counter_label_name);

/* The name of its label; but "perturbed" for an estimate or a hardware count, once some thread of
 * the process has run translated. */
const char *counter_origin(const struct counter_event *event) EXPORTED(counter_origin);

/* Why a read failed, as a clause for the user. */
const char *counter_read_failure(int error) EXPORTED(counter_read_failure);

/* Finds the first source that really opens an event. Letter case and spaces do not matter, and a
 * PAPI preset's name will do. For a known name that is missing, `event` is still described. */
int counter_find(const char *name, struct counter_event *event, struct counter_problem *problem)
    EXPORTED(counter_find);

/* Loads now what counter_find would load on demand, but for libpfm4. A forked child may not be
 * able to. */
void counter_load_plugins(void) EXPORTED(counter_load_plugins);

/* Shows the canonical events and then the program's; with `natives`, those of libpfm4 too.
 * `missing` is NULL for one that opens. A result other than 0 ends the visit, and is returned. */
typedef int counter_visitor(const struct counter_event *event,
                            const struct counter_problem *missing, void *context);
int counter_list(bool natives, counter_visitor *visitor, void *context) EXPORTED(counter_list);

/* Copies the next name of a comma list, without spaces around it, and advances `*list`. Passes
 * over empty names. Returns 1, 0 at the end, or -ENAMETOOLONG with the name cut short. */
int counter_next_name(const char **list, char name[COUNTER_NAME_BYTES]) EXPORTED(counter_next_name);

/* Writes "NAME: reason; remedy" for the user. */
void counter_explain(const char *name, const struct counter_problem *problem, char *text,
                     size_t size) EXPORTED(counter_explain);

/* A set may mix sources, and counts the thread that starts it. Any number may run in a thread.
 * In a forked child a set that ran is stopped, and reads as -ESTALE until it is started again. */
struct counter_set;

/* NULL without memory. */
struct counter_set *counter_set_create(void) EXPORTED(counter_set_create);
/* Stops it too. Accepts NULL. */
void counter_set_destroy(struct counter_set *set) EXPORTED(counter_set_destroy);

/* The calls that change a set give -EBUSY while it runs, and leave it as it was if they fail. */
int counter_set_add(struct counter_set *set, const struct counter_event *event,
                    struct counter_problem *problem) EXPORTED(counter_set_add);
/* Finds and adds each name of a comma list, up to one that fails: that is left in `failed`. */
int counter_set_add_list(struct counter_set *set, const char *list, char failed[COUNTER_NAME_BYTES],
                         struct counter_problem *problem) EXPORTED(counter_set_add_list);
/* Later events move up. */
int counter_set_remove(struct counter_set *set, size_t index) EXPORTED(counter_set_remove);

/* For hardware events; the others count both modes. The default is COUNTER_USER_MODE. */
enum { COUNTER_USER_MODE = 1, COUNTER_KERNEL_MODE = 2 };
int counter_set_domains(struct counter_set *set, unsigned domains, struct counter_problem *problem)
    EXPORTED(counter_set_domains);

/* Has hardware events hold no descriptor. A start then takes longer, and another thread can read
 * them only while the counted one is off its CPU. Call before the first event is added. */
void counter_set_shun_descriptors(struct counter_set *set);

/* Bit N of `events` stands for the Nth event of the set. The handler runs in a signal handler of
 * the counted thread, or within the call that increments a program's counter, where `ucontext` is
 * NULL. It may read the set. */
typedef void counter_overflow_handler(void *context, uint64_t events, void *pc, void *ucontext);

/* Calls the handler each time an integer event has grown by `threshold`; 0 disarms it. A set has
 * one handler, the last given. A CPU timer polls if `must_poll`, or if nothing else will tell. */
int counter_set_overflow(struct counter_set *set, size_t index, int64_t threshold, bool must_poll,
                         counter_overflow_handler *handler, void *context)
    EXPORTED(counter_set_overflow);

size_t counter_set_size(const struct counter_set *set) EXPORTED(counter_set_size);
/* Valid until the set changes. */
const struct counter_event *counter_set_event(const struct counter_set *set, size_t index)
    EXPORTED(counter_set_event);
bool counter_set_is_running(const struct counter_set *set) EXPORTED(counter_set_is_running);

/* Counts from zero. -EBUSY if it runs. */
int counter_set_start(struct counter_set *set, struct counter_problem *problem)
    EXPORTED(counter_set_start);
/* `values` may be NULL. -EINVAL if it does not run; after any other result it is stopped. */
int counter_set_stop(struct counter_set *set, int64_t *values) EXPORTED(counter_set_stop);

/* One value for each event, in the order of adding. A stopped set repeats its last values, but
 * for pointers, which are 0. Fails with -EBADF if the program has closed a descriptor of the set,
 * -ENODATA if the kernel never gave an event a counter, -ESRCH if the counted thread is gone,
 * -EAGAIN if only that thread can read it now, and one of common/base/exact_errors.h if an exact
 * count is incomplete. */
int counter_set_read(struct counter_set *set, int64_t *values) EXPORTED(counter_set_read);

/* Bit N is set if the last read scaled the Nth value up, because it had to share a counter. */
uint64_t counter_set_scaled(const struct counter_set *set) EXPORTED(counter_set_scaled);

/* Counts from zero again. */
int counter_set_reset(struct counter_set *set) EXPORTED(counter_set_reset);
/* Counts on from these values. A source may store them instead, or refuse. */
int counter_set_write(struct counter_set *set, const int64_t *values) EXPORTED(counter_set_write);

#endif
