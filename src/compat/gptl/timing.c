#include "compat/gptl/timing.h"

#include "common/base/hash.h"
#include "compat/gptl/memory.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"
#include "compat/gptl/threads.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define APART static __attribute__((noinline))

/* The session in which this thread was found to be within GPTLmaxthreads. */
static _Thread_local uint32_t admitted_to;

static inline bool has_short_way(void)
{
    return LIKELY(admitted_to == atomic_load_explicit(&gptl.short_way, memory_order_acquire));
}

static bool admit(const char *call)
{
    if (!gptl_is_ready(call) || gptl_thread_chosen(call, -1) < 0)
        return false;
    admitted_to = gptl.session;
    return true;
}

static size_t length_of(const char *name)
{
    return name ? strlen(name) : 0;
}

APART int explain(const char *call, enum region_status status, const char *name, size_t length)
{
    int shown = (int)length;

    if (!gptl_check_name(call, name, length))
        return -1;
    switch (status) {
    case REGION_CROSSED:
        gptl_warn(call, "\"%s\" was still running when \"%.*s\" was stopped; times are kept%s",
                  region_own_tree()->left_open, shown, name,
                  region_own_tree()->has_crossed ? ", but reports will be flat" : "");
        return 0;
    case REGION_NOT_OPEN:
        return gptl_error(call, "\"%.*s\" is not running on thread %d", shown, name,
                          gptl_thread_index());
    case REGION_TOO_DEEP:
        return gptl_error(call, "\"%.*s\" is nested too deeply; the limit is %d levels", shown,
                          name, GPTL_DEPTH_MOST);
    default:
        return gptl_error(call, "there is no memory for \"%.*s\"", shown, name);
    }
}

static inline int answer(const char *call, enum region_status status, const char *name,
                         size_t length)
{
    return LIKELY(status == REGION_OK) ? 0 : explain(call, status, name, length);
}

APART int start_slowly(const char *name, size_t length)
{
    if (gptl.is_disabled)
        return 0;
    if (!admit("GPTLstart"))
        return -1;
    if (gptl_option(GPTLdopr_memusage) && length)
        gptl_memory_log("Begin", name, length);
    return answer("GPTLstart", region_begin_counted(name, length, &gptl.rules), name, length);
}

APART int stop_slowly(const char *name, size_t length)
{
    if (gptl.is_disabled)
        return 0;
    if (!admit("GPTLstop"))
        return -1;
    int result = answer("GPTLstop", region_end_counted(name, length, &gptl.rules), name, length);
    if (gptl_option(GPTLdopr_memusage) && result == 0)
        gptl_memory_log("End", name, length);
    return result;
}

int gptl_answer(enum region_status status, const char *name, bool is_end)
{
    return explain(is_end ? "GPTLstop" : "GPTLstart", status, name, length_of(name));
}

/* Apart, so that GPTLstart and GPTLstop need no stack frame. */
APART int named_slowly(const char *name, int (*slowly)(const char *, size_t))
{
    return slowly(name, length_of(name));
}

PUBLIC int GPTLstart(const char *name)
{
    return has_short_way() ? region_begin(name, &gptl.answering_rules)
                           : named_slowly(name, start_slowly);
}

PUBLIC int GPTLstop(const char *name)
{
    return has_short_way() ? region_end(name, &gptl.answering_rules)
                           : named_slowly(name, stop_slowly);
}

int gptl_start_counted(const char *name, size_t length)
{
    if (!has_short_way())
        return start_slowly(name, length);
    return answer("GPTLstart", region_begin_counted(name, length, &gptl.rules), name, length);
}

int gptl_stop_counted(const char *name, size_t length)
{
    if (!has_short_way())
        return stop_slowly(name, length);
    return answer("GPTLstop", region_end_counted(name, length, &gptl.rules), name, length);
}

bool gptl_try_start(const char *name)
{
    if (!has_short_way()) {
        if (!gptl.is_initialized || gptl.is_disabled ||
            gptl_thread_index() >= gptl_option(GPTLmaxthreads))
            return false;
        admitted_to = gptl.session;
        if (gptl_option(GPTLdopr_memusage) && length_of(name))
            gptl_memory_log("Begin", name, length_of(name));
    }
    return region_begin(name, &gptl.rules) == REGION_OK;
}

void gptl_try_stop(const char *name)
{
    if (region_end(name, &gptl.rules) == REGION_OK && !has_short_way() &&
        gptl_option(GPTLdopr_memusage))
        gptl_memory_log("End", name, length_of(name));
}

/* The core needs no key, so a handle only serves to catch a mix-up: it is a positive hash. */
static int handle_of(const char *name, size_t length)
{
    uint64_t hash = length, word = 0;
    size_t at = 0;

    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, name + at, sizeof word);
        hash = hash * 31 + word;
    }
    for (word = 0; at < length; at++)
        word = word << 8 | (unsigned char)name[at];
    return (int)(hash_number(hash * 31 + word) >> 34) + 1;
}

APART int refuse_handle(const char *call, const char *name, size_t length, const int *handle)
{
    if (gptl.is_disabled)
        return 0;
    if (!gptl_is_ready(call) || !gptl_check_name(call, name, length))
        return -1;
    return handle ? gptl_error(call, "handle %d does not belong to \"%.*s\"", *handle, (int)length,
                               name)
                  : gptl_null_error(call);
}

int gptl_init_handle_counted(const char *name, size_t length, int *handle)
{
    if (!gptl_check_name("GPTLinit_handle", name, length))
        return -1;
    if (!handle)
        return gptl_null_error("GPTLinit_handle");
    *handle = handle_of(name, length);
    return 0;
}

/* Threads may share one variable for the handle. */
int gptl_start_handle_counted(const char *name, size_t length, int *handle)
{
    int right = handle_of(name, length);
    int given = handle ? __atomic_load_n(handle, __ATOMIC_RELAXED) : -1;

    if (given == 0 && !gptl.is_disabled)
        __atomic_store_n(handle, given = right, __ATOMIC_RELAXED);
    return LIKELY(given == right) ? gptl_start_counted(name, length)
                                  : refuse_handle("GPTLstart_handle", name, length, handle);
}

int gptl_stop_handle_counted(const char *name, size_t length, const int *handle)
{
    return LIKELY(handle && __atomic_load_n(handle, __ATOMIC_RELAXED) == handle_of(name, length))
               ? gptl_stop_counted(name, length)
               : refuse_handle("GPTLstop_handle", name, length, handle);
}

int gptl_startstop_val_counted(const char *name, size_t length, double seconds)
{
    const char *call = "GPTLstartstop_val";

    if (gptl.is_disabled)
        return 0;
    if (!admit(call) || !gptl_check_name(call, name, length))
        return -1;
    if (!gptl_option(GPTLwall))
        return gptl_error(call, "the option GPTLwall is off");
    if (!isfinite(seconds) || seconds < 0)
        return gptl_error(call, "\"%.*s\" cannot last %g seconds", (int)length, name, seconds);
    return answer(call, region_add_call(name, length, seconds, &gptl.rules), name, length);
}

PUBLIC int GPTLinit_handle(const char *name, int *handle)
{
    return gptl_init_handle_counted(name, length_of(name), handle);
}

PUBLIC int GPTLstart_handle(const char *name, int *handle)
{
    return gptl_start_handle_counted(name, length_of(name), handle);
}

PUBLIC int GPTLstop_handle(const char *name, int *handle)
{
    return gptl_stop_handle_counted(name, length_of(name), handle);
}

PUBLIC int GPTLstartstop_val(const char *name, double seconds)
{
    return gptl_startstop_val_counted(name, length_of(name), seconds);
}
