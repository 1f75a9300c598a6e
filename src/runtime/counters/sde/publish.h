/* How a library's side of sonde puts events in the registry. Results are 0 or a negative errno. */
#ifndef SONDE_COUNTERS_SDE_PUBLISH_H
#define SONDE_COUNTERS_SDE_PUBLISH_H

#include "runtime/counters/sde/registry.h"

/* Where a value comes from. */
enum sde_kind {
    SDE_ABSENT, /* nowhere: the event is only listed */
    SDE_INT64_VARIABLE,
    SDE_INT32_VARIABLE,
    SDE_DOUBLE_VARIABLE,
    SDE_FLOAT_VARIABLE,
    SDE_CALLBACK,
    SDE_CREATED, /* the registry holds it */
    SDE_GROUP,
    SDE_STORE,   /* a callback into sonde, which can still be read after it is withdrawn */
    SDE_STOPPED, /* withdrawn; the last known value stands */
};

enum sde_fold { SDE_SUM, SDE_MAX, SDE_MIN };

struct sde_definition {
    enum sde_kind kind;
    enum sde_type type;
    bool is_instant, is_writable;
    void *address; /* the variable, or the functions' argument */
    long long (*read)(void *);
    void (*restart)(void *); /* optional: a set that holds the event starts or is reset */
    /* Optional: the event is withdrawn. If `is_needed`, `read` may still be called. */
    void (*leave)(void *, bool is_needed);
    enum sde_fold fold;
    const void *publisher; /* for sde_withdraw_all */
    /* The event is withdrawn when the object that holds its variable or callback is unloaded. If
     * none holds it, the object at this address counts. */
    const void *origin;
};

/* Replaces what the event was, unless that is the same, or the new kind is SDE_ABSENT. */
void sde_publish(struct sde_event *event, const struct sde_definition *definition)
    EXPORTED(sde_publish);
/* The present definition, or the last; all zero if there was none. */
const struct sde_definition *sde_definition(const struct sde_event *event) EXPORTED(sde_definition);
/* Whether anyone has read it, or put it in a set or a group. */
bool sde_is_wanted(const struct sde_event *event) EXPORTED(sde_is_wanted);
int sde_describe(struct sde_event *event, const char *text) EXPORTED(sde_describe);

/* Publishes the group if it is new. -EINVAL if it is no group, has another fold, or would hold
 * itself, or if the member is no number. */
int sde_join(struct sde_event *group, struct sde_event *member, enum sde_fold fold)
    EXPORTED(sde_join);

/* For SDE_CREATED; otherwise -EINVAL. An overflow handler is given `pc`. */
int sde_add(struct sde_event *event, int64_t amount, void *pc) EXPORTED(sde_add);
int sde_zero(struct sde_event *event) EXPORTED(sde_zero);

/* Reads the event a last time if anyone needs that. On return, no thread uses its variable or
 * callback. -ENOENT if it was not published. */
int sde_withdraw(struct sde_event *event) EXPORTED(sde_withdraw);
void sde_withdraw_all(const void *publisher) EXPORTED(sde_withdraw_all);

#endif
