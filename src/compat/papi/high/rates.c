/* The rate calls. A thread's first call starts counting, and each later one of the same kind
 * reports on the time since the one before. */
#include "compat/papi/events.h"
#include "compat/papi/high/enter.h"
#include "runtime/core/once.h"

#include <errno.h>
#include <papi.h>
#include <pthread.h>
#include <stdlib.h>

enum rate_call { FLOPS, FLIPS, IPC, EPC };
enum { EVENT, CORE_CYCLES, REFERENCE_CYCLES, RATE_EVENTS };

struct rate_sample {
    int64_t real_ns, cpu_ns, counts[RATE_EVENTS];
};

struct rate {
    enum rate_call call;
    int event;
    struct counter_set *set;
    struct rate_sample previous;
};

static struct once once;
static pthread_key_t own_rate;
static bool has_key;

static void free_rate(void *context)
{
    struct rate *rate = context;

    if (rate)
        counter_set_destroy(rate->set);
    free(rate);
}

static void create_key(void)
{
    has_key = pthread_key_create(&own_rate, free_rate) == 0;
}

static struct rate *running_rate(void)
{
    run_once(&once, create_key);
    return has_key ? pthread_getspecific(own_rate) : NULL;
}

PUBLIC int PAPI_rate_stop(void)
{
    struct rate *rate = running_rate();
    int saved_errno = errno;

    if (!rate)
        return PAPI_ENOEVNT;
    pthread_setspecific(own_rate, NULL);
    free_rate(rate);
    errno = saved_errno;
    return PAPI_OK;
}

static int add_event(struct counter_set *set, int code)
{
    struct counter_event event;
    struct counter_problem problem;
    int status = papi_event_open(code, &event);

    if (status != PAPI_OK)
        return status;
    if (event.value != COUNTER_INTEGER || event.is_instant)
        return PAPI_EINVAL;
    return counter_set_add(set, &event, &problem) ? papi_fail_with(event.name, &problem) : PAPI_OK;
}

static int start_counting(struct rate *rate)
{
    struct counter_event reference;
    struct counter_problem problem;
    int status = rate->set ? add_event(rate->set, rate->event) : PAPI_ENOMEM;

    if (status == PAPI_OK && rate->call >= IPC)
        status = add_event(rate->set, PAPI_TOT_CYC);
    if (status != PAPI_OK)
        return status;
    if (rate->call == EPC && counter_find("PAPI_REF_CYC", &reference, NULL) == 0)
        counter_set_add(rate->set, &reference, NULL); /* else it reads as 0 */
    return counter_set_start(rate->set, &problem) ? papi_fail_with("the rate", &problem) : PAPI_OK;
}

static int start_rate(enum rate_call call, int event)
{
    struct rate *rate = has_key ? malloc(sizeof *rate) : NULL;

    if (!rate)
        return PAPI_ENOMEM;
    papi_enter_high_level();
    *rate = (struct rate){.call = call, .event = event, .set = counter_set_create()};
    int status = start_counting(rate);
    if (status == PAPI_OK && pthread_setspecific(own_rate, rate) != 0)
        status = PAPI_ENOMEM;
    if (status != PAPI_OK) {
        free_rate(rate);
        return status;
    }
    rate->previous.real_ns = PAPI_get_real_nsec();
    rate->previous.cpu_ns = PAPI_get_virt_nsec();
    return PAPI_OK;
}

/* Leaves `change` zero if it had to start. */
static int advance(enum rate_call call, int event, struct rate_sample *change)
{
    struct rate *rate = running_rate();
    struct rate_sample now = {0};
    int error = -ESTALE; /* as in a forked child */

    if (rate && rate->call == call && rate->event == event)
        error = counter_set_read(rate->set, now.counts);
    if (!rate || error == -ESTALE) {
        PAPI_rate_stop();
        return start_rate(call, event);
    }
    if (error)
        return papi_fail_counting(error);
    now.cpu_ns = PAPI_get_virt_nsec();
    now.real_ns = PAPI_get_real_nsec();
    change->real_ns = now.real_ns - rate->previous.real_ns;
    change->cpu_ns = now.cpu_ns - rate->previous.cpu_ns;
    for (int i = 0; i < RATE_EVENTS; i++)
        change->counts[i] = now.counts[i] - rate->previous.counts[i];
    rate->previous = now;
    return PAPI_OK;
}

struct rate_results {
    float *real_s, *cpu_s, *rate;
    long long *count, *core_cycles, *reference_cycles; /* the last two only for EPC */
};

static int report(enum rate_call call, int event, struct rate_results results)
{
    struct rate_sample change = {0};
    int saved_errno = errno;

    if (!results.real_s || !results.cpu_s || !results.count || !results.rate)
        return PAPI_EINVAL;
    int status = advance(call, event, &change);
    errno = saved_errno;
    if (status != PAPI_OK)
        return status;
    double divisor =
        call >= IPC ? (double)change.counts[CORE_CYCLES] : 1e-3 * (double)change.cpu_ns;
    *results.real_s = (float)(1e-9 * (double)change.real_ns);
    *results.cpu_s = (float)(1e-9 * (double)change.cpu_ns);
    *results.count = change.counts[EVENT];
    *results.rate = divisor > 0 ? (float)((double)change.counts[EVENT] / divisor) : 0;
    if (call == EPC) {
        *results.core_cycles = change.counts[CORE_CYCLES];
        *results.reference_cycles = change.counts[REFERENCE_CYCLES];
    }
    return PAPI_OK;
}

#define RESULTS(...) ((struct rate_results){.real_s = rtime, .cpu_s = ptime, __VA_ARGS__})

PUBLIC int PAPI_flops_rate(int event, float *rtime, float *ptime, long long *flpops, float *mflops)
{
    if (event != PAPI_FP_OPS && event != PAPI_SP_OPS && event != PAPI_DP_OPS)
        return PAPI_ENOEVNT;
    return report(FLOPS, event, RESULTS(.count = flpops, .rate = mflops));
}

PUBLIC int PAPI_flips_rate(int event, float *rtime, float *ptime, long long *flpins, float *mflips)
{
    if (event != PAPI_FP_INS && event != PAPI_VEC_SP && event != PAPI_VEC_DP)
        return PAPI_ENOEVNT;
    return report(FLIPS, event, RESULTS(.count = flpins, .rate = mflips));
}

PUBLIC int PAPI_ipc(float *rtime, float *ptime, long long *ins, float *ipc)
{
    return report(IPC, PAPI_TOT_INS, RESULTS(.count = ins, .rate = ipc));
}

PUBLIC int PAPI_epc(int event, float *rtime, float *ptime, long long *ref, long long *core,
                    long long *evt, float *epc)
{
    if (!ref || !core)
        return PAPI_EINVAL;
    return report(EPC, event ? event : PAPI_TOT_INS,
                  RESULTS(.count = evt, .rate = epc, .core_cycles = core, .reference_cycles = ref));
}
