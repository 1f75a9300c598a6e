/* Setting up, ending and switching the timers as a whole. */
#include "compat/gptl/state.h"

#include "compat/gptl/events/choice.h"
#include "compat/gptl/events/codes.h"
#include "compat/gptl/events/counting.h"
#include "compat/gptl/memory.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/meters.h"
#include "compat/gptl/mpi/call_timers.h"
#include "compat/gptl/threads.h"
#include "compat/gptl/timing.h"
#include "runtime/core/clock.h"

#include <sys/resource.h>

static uint64_t initialized_ns;

static void choose_way(void)
{
    bool is_open = gptl.is_initialized && !gptl.is_disabled && !gptl_option(GPTLdopr_memusage);

    gptl.short_way = is_open ? gptl.session : GPTL_NO_SESSION;
}

PUBLIC int GPTLsetoption(int option, int value)
{
    if (gptl.is_initialized)
        return gptl_error(__func__, "options must be set before GPTLinitialize");
    return gptl_is_event_code(option) ? gptl_event_choose(option, value)
                                      : gptl_option_set(__func__, option, value);
}

PUBLIC int GPTLsetutr(int clock)
{
    if (gptl.is_initialized)
        return gptl_error(__func__, "the clock must be chosen before GPTLinitialize");
    if (clock < GPTLgettimeofday || clock > GPTLplacebo)
        return gptl_error(__func__, "there is no clock %d", clock);
    gptl.clock = (GPTLFuncoption)clock;
    gptl_tell("GPTLsetutr: clock = %d\n", clock);
    return 0;
}

PUBLIC int GPTLinitialize(void)
{
    int depth_limit = gptl_option(GPTLdepthlimit);

    if (gptl.is_initialized)
        return gptl_error(__func__, "it has been called already");
    if (gptl_option(GPTLcpu) && !gptl_cpu_meter_add())
        return gptl_error(__func__, "too many meters are in use to add GPTLcpu");
    if (!gptl_call_timers_begin() || !gptl_counting_begin()) {
        gptl_meters_remove();
        return gptl_error(__func__, "too many meters are in use to count events or MPI's bytes");
    }
    gptl.rules = (struct region_rules){
        .longest_name = GPTL_NAME_MOST,
        .deepest = GPTL_DEPTH_MOST,
        .deepest_timed = depth_limit > 0 ? (uint32_t)depth_limit : 0,
        .folds_recursion = true,
        .is_quiet = true,
        .label_thread = gptl_thread_index,
    };
    gptl.answering_rules = gptl.rules;
    gptl.answering_rules.answer = gptl_answer;
    gptl.session++;
    gptl_threads_begin();
    initialized_ns = clock_now();
    gptl.is_initialized = true;
    choose_way();
    gptl_tell("GPTLinitialize: the timers are those of sonde " SONDE_VERSION "\n");
    return 0;
}

PUBLIC int GPTLfinalize(void)
{
    if (!gptl_is_ready(__func__))
        return -1;
    gptl.is_initialized = gptl.is_disabled = false;
    choose_way();
    regions_reset(NULL, true);
    gptl_meters_remove();
    gptl_counting_end();
    gptl_options_reset();
    gptl_messages_reset();
    gptl_memory_log_reset();
    return 0;
}

PUBLIC int GPTLenable(void)
{
    gptl.is_disabled = false;
    choose_way();
    return 0;
}

PUBLIC int GPTLdisable(void)
{
    gptl.is_disabled = true;
    choose_way();
    return 0;
}

PUBLIC int GPTLreset(void)
{
    if (!gptl_is_ready(__func__))
        return -1;
    regions_reset(NULL, false);
    gptl_tell("GPTLreset: all timers are zero\n");
    return 0;
}

PUBLIC int GPTLstamp(double *wall, double *usr, double *sys)
{
    struct rusage usage = {0};

    if (!gptl_is_ready(__func__))
        return -1;
    if (!wall || !usr || !sys)
        return gptl_null_error(__func__);
    getrusage(RUSAGE_SELF, &usage);
    *usr = gptl_seconds_of(usage.ru_utime);
    *sys = gptl_seconds_of(usage.ru_stime);
    *wall = gptl.clock == GPTLplacebo ? 0 : 1e-9 * (double)(clock_now() - initialized_ns);
    return 0;
}
