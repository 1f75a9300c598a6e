/* What a source of counts implements. Each has a file, and a line in sources.def. */
#ifndef SONDE_COUNTERS_SOURCE_H
#define SONDE_COUNTERS_SOURCE_H

#include "runtime/counters/counters.h"

/* The events of a set that one source serves: its part. All of it stays valid and unchanged until
 * the part is closed. When a set changes, a new part is opened and then the old one closed. */
struct counter_request {
    struct counter_set *set; /* for counter_notify */
    const struct counter_event *events;
    size_t count;
    unsigned domains;
    bool shuns_descriptors;
    /* For each event; not 0 only if it `can_notify`. Each time it has grown by that much, or more
     * often, the source calls counter_notify. */
    const int64_t *thresholds;
};

/* Results are 0 or a negative errno. Values are in the order of the request. No `problem` is NULL.
 * `stop`, `read`, `peek`, `reset` and `write` are called only on a part that runs. */
struct counter_source {
    enum counter_label label;

    /* Returns -ENOENT for a name that it does not know, and leaves `problem` alone. Else tries the
     * event out, and fills in `event`, or `problem` through counter_fail. `event` arrives with the
     * name, label and source, and for a canonical name with all that the catalog says. Any other
     * name is as typed, but for spaces around it: compare with counter_names_match. */
    int (*find)(const char *name, struct counter_event *event, struct counter_problem *problem);
    /* Optional: shows the events that it has beyond the catalog. The core sets no field for it. */
    int (*list)(counter_visitor *visitor, void *context);

    int (*open)(const struct counter_request *request, void **part,
                struct counter_problem *problem);
    /* In a forked child it may get a part that ran in the parent, and was never stopped. */
    void (*close)(void *part);

    /* Counts the calling thread, from zero. */
    int (*start)(void *part, struct counter_problem *problem);
    /* Optional. The core has just read the last values. */
    void (*stop)(void *part);
    /* The change since the start or reset, or an instant event's present value. Sets bit N of
     * `*scaled` if it scaled the Nth value; else leaves it alone. */
    int (*read)(void *part, int64_t *values, uint64_t *scaled);
    /* Optional: one integer, in a signal handler. Without it, `read` must be safe there. */
    int (*peek)(void *part, size_t index, int64_t *value);
    int (*reset)(void *part);
    /* Optional. Without it the core resets the part, and adds the values to later reads. */
    int (*write)(void *part, const int64_t *values);
};

/* A plug-in is a library that defines this, and is loaded when an event first needs it. */
extern const struct counter_source counter_plugin EXPORTED(counter_plugin);

/* Fills in the problem, if there is one, and returns `error`. `remedy` may be NULL. */
int counter_fail(struct counter_problem *problem, enum counter_cause cause, int error,
                 const char *reason, const char *remedy) EXPORTED(counter_fail);
int counter_fail_for_memory(struct counter_problem *problem) EXPORTED(counter_fail_for_memory);

/* Copies as much as fits. Not snprintf, which a sanitizer may replace before it is ready itself. */
void counter_copy_text(char *to, size_t size, const char *text);

/* Copies text without the spaces around it; false if that had to be cut short. */
bool counter_trim_name(const char *text, size_t length, char name[COUNTER_NAME_BYTES]);

/* Whether two names differ only in letter case and spaces. */
bool counter_names_match(const char *one, const char *other) EXPORTED(counter_names_match);

/* Calls the overflow handler of a running set if an event has crossed its threshold. Any thread
 * may call it, but not with a lock that `peek` takes. */
void counter_notify(struct counter_set *set, void *pc, void *ucontext) EXPORTED(counter_notify);

#endif
