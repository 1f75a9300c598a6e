/* Splits the time of a threaded loop into work, imbalance and the overhead of threading. The outer
 * calls go round the loop, and the inner ones round its body. */
#include "compat/gptl/fortran/entry.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"
#include "compat/gptl/threads.h"
#include "compat/gptl/timers.h"

enum { STEM_MOST = GPTL_NAME_MOST - (sizeof "_thdovr" - 1) };

struct loop_name {
    char text[GPTL_NAME_MOST + 1];
    size_t stem;
};

/* False, after an error, unless every ending fits. */
static bool take_name(struct loop_name *loop, const char *call, const char *name, int length)
{
    loop->stem = string_length(name, length);
    if (loop->stem > STEM_MOST) {
        gptl_error(call, "\"%.*s\" is too long; the limit here is %d characters", (int)loop->stem,
                   name, STEM_MOST);
        return false;
    }
    memcpy(loop->text, name, loop->stem);
    return gptl_check_name(call, name, loop->stem);
}

static const char *with(struct loop_name *loop, const char *ending)
{
    memcpy(loop->text + loop->stem, ending, strlen(ending) + 1);
    return loop->text;
}

static bool exists_on_any_thread(const char *name)
{
    struct gptl_totals totals;

    for (int index = 0; index < gptl_thread_count(); index++)
        if (gptl_totals_of(name, index, &totals))
            return true;
    return false;
}

FORTRAN(int, gptlstart_threadohd_outer, const char *name, int length)
{
    struct loop_name loop;

    return take_name(&loop, __func__, name, length) ? GPTLstart(with(&loop, "_OUT")) : -1;
}

/* _FNL is a thread's work in all passes of the loop, and _INN its work in the present one. */
FORTRAN(int, gptlstart_threadohd_inner, const char *name, int length)
{
    struct loop_name loop;

    if (!take_name(&loop, __func__, name, length) || GPTLstart(with(&loop, "_FNL")))
        return -1;
    return GPTLstart(with(&loop, "_INN"));
}

FORTRAN(int, gptlstop_threadohd_inner, const char *name, int length)
{
    struct loop_name loop;

    if (!take_name(&loop, __func__, name, length) || GPTLstop(with(&loop, "_INN")))
        return -1;
    return GPTLstop(with(&loop, "_FNL"));
}

FORTRAN(int, gptlstop_threadohd_outer, const char *name, int length)
{
    struct loop_name loop;
    double elapsed, most_work = 0, imbalance = 0;

    if (gptl.is_disabled)
        return 0;
    if (!take_name(&loop, __func__, name, length) || GPTLstop(with(&loop, "_OUT")))
        return -1;
    struct gptl_totals outer;
    if (!gptl_totals_of(loop.text, gptl_thread_index(), &outer)) /* it is below GPTLdepthlimit */
        return 0;
    elapsed = (double)outer.latest_ticks * gptl_seconds_per_tick();
    if (exists_on_any_thread(with(&loop, "_INN")) &&
        (GPTLget_threadwork(loop.text, &most_work, &imbalance) || GPTLreset_timer(loop.text)))
        return -1;
    if (GPTLstartstop_val(with(&loop, "_imbal"), imbalance))
        return -1;
    return GPTLstartstop_val(with(&loop, "_thdovr"), elapsed > most_work ? elapsed - most_work : 0);
}
