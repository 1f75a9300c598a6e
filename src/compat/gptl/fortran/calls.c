/* GPTL's calls under their Fortran names. */
#include "compat/gptl/events/codes.h"
#include "compat/gptl/fortran/entry.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"
#include "compat/gptl/timing.h"

FORTRAN(int, gptlsetoption, const int *option, const int *value)
{
    return GPTLsetoption(*option, *value);
}

FORTRAN(int, gptlsetutr, const int *clock)
{
    return GPTLsetutr(*clock);
}

FORTRAN(int, gptlinitialize, void)
{
    return GPTLinitialize();
}

FORTRAN(int, gptlfinalize, void)
{
    return GPTLfinalize();
}

FORTRAN(int, gptlenable, void)
{
    return GPTLenable();
}

FORTRAN(int, gptldisable, void)
{
    return GPTLdisable();
}

FORTRAN(int, gptlreset, void)
{
    return GPTLreset();
}

FORTRAN(int, gptlnum_errors, void)
{
    return GPTLnum_errors();
}

FORTRAN(int, gptlnum_warn, void)
{
    return GPTLnum_warn();
}

FORTRAN(int, gptlstart, const char *name, int length)
{
    return gptl_start_counted(name, string_length(name, length));
}

FORTRAN(int, gptlstop, const char *name, int length)
{
    return gptl_stop_counted(name, string_length(name, length));
}

FORTRAN(int, gptlinit_handle, const char *name, int *handle, int length)
{
    return gptl_init_handle_counted(name, string_length(name, length), handle);
}

FORTRAN(int, gptlstart_handle, const char *name, int *handle, int length)
{
    return gptl_start_handle_counted(name, string_length(name, length), handle);
}

FORTRAN(int, gptlstop_handle, const char *name, const int *handle, int length)
{
    return gptl_stop_handle_counted(name, string_length(name, length), handle);
}

FORTRAN(int, gptlstartstop_val, const char *name, const double *seconds, int length)
{
    return gptl_startstop_val_counted(name, string_length(name, length), *seconds);
}

FORTRAN(int, gptlreset_timer, const char *name, int length)
{
    return GPTLreset_timer(C_STRING(name, length));
}

FORTRAN(int, gptlstamp, double *wall, double *usr, double *sys)
{
    return GPTLstamp(wall, usr, sys);
}

FORTRAN(int, gptlpr, const int *id)
{
    return GPTLpr(*id);
}

FORTRAN(int, gptlpr_file, const char *path, int length)
{
    return GPTLpr_file(C_STRING(path, path_length(path, length)));
}

FORTRAN(int, gptlquery, const char *name, const int *t, int *count, int *is_running, double *wall,
        double *usr, double *sys, long long *counters, const int *most_counters, int length)
{
    return GPTLquery(C_STRING(name, length), *t, count, is_running, wall, usr, sys, counters,
                     *most_counters);
}

FORTRAN(int, gptlquerycounters, const char *name, const int *t, long long *counters, int length)
{
    return GPTLquerycounters(C_STRING(name, length), *t, counters);
}

FORTRAN(int, gptlget_eventvalue, const char *name, const char *event, const int *t, double *value,
        int name_length, int event_length)
{
    return GPTLget_eventvalue(C_STRING(name, name_length),
                              C_STRING(event, path_length(event, event_length)), *t, value);
}

FORTRAN(int, gptlevent_name_to_code, const char *name, int *code, int length)
{
    return GPTLevent_name_to_code(C_STRING(name, path_length(name, length)), code);
}

FORTRAN(int, gptlevent_code_to_name, const int *code, char *name, int length)
{
    static const char call[] = "gptlevent_code_to_name";
    char whole[COUNTER_NAME_BYTES];

    if (gptl_event_name(call, *code, whole) != 0)
        return -1;
    if (strlen(whole) > fortran_length(length))
        return gptl_error(call, "%s does not fit in %d characters", whole, length);
    fortran_assign(name, length, whole);
    return 0;
}

FORTRAN(int, gptl_papilibraryinit, void)
{
    return GPTL_PAPIlibraryinit();
}

FORTRAN(int, gptlget_wallclock, const char *name, const int *t, double *seconds, int length)
{
    return GPTLget_wallclock(C_STRING(name, length), *t, seconds);
}

FORTRAN(int, gptlget_wallclock_latest, const char *name, const int *t, double *seconds, int length)
{
    return GPTLget_wallclock_latest(C_STRING(name, length), *t, seconds);
}

FORTRAN(int, gptlget_count, const char *name, const int *t, int *count, int length)
{
    return GPTLget_count(C_STRING(name, length), *t, count);
}

FORTRAN(int, gptlget_threadwork, const char *name, double *greatest, double *imbalance, int length)
{
    return GPTLget_threadwork(C_STRING(name, length), greatest, imbalance);
}

FORTRAN(int, gptlget_nregions, const int *t, int *count)
{
    return GPTLget_nregions(*t, count);
}

FORTRAN(int, gptlget_regionname, const int *t, const int *number, char *name, int length)
{
    if (GPTLget_regionname(*t, *number, name, length) != 0)
        return -1;
    fortran_assign(name, length, name);
    return 0;
}

FORTRAN(int, gptlget_memusage, float *peak)
{
    return GPTLget_memusage(peak);
}

FORTRAN(int, gptlget_procsiz, float *size, float *resident)
{
    return GPTLget_procsiz(size, resident);
}

FORTRAN(int, gptlprint_memusage, const char *tag, int length)
{
    return GPTLprint_memusage(C_STRING(tag, length));
}

FORTRAN(int, gptlprint_rusage, const char *tag, int length)
{
    return GPTLprint_rusage(C_STRING(tag, length));
}
