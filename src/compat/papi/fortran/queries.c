/* The Fortran calls that describe events, the machine and the process. */
#include "compat/papi/fortran/entry.h"

#include <stdint.h>

SUBROUTINE(query_event, QUERY_EVENT, const int *code, int *check)
{
    *check = PAPI_query_event(*code);
}

SUBROUTINE(query_named_event, QUERY_NAMED_EVENT, const char *text, int *check, int length)
{
    C_STRING(name, text, length);
    *check = PAPI_query_named_event(name);
}

SUBROUTINE(event_name_to_code, EVENT_NAME_TO_CODE, const char *text, int *code, int *check,
           int length)
{
    C_STRING(name, text, length);
    *check = PAPI_event_name_to_code(name, code);
}

SUBROUTINE(enum_event, ENUM_EVENT, int *code, const int *modifier, int *check)
{
    *check = PAPI_enum_event(code, *modifier);
}

SUBROUTINE(event_code_to_name, EVENT_CODE_TO_NAME, const int *code, char *text, int *check,
           int length)
{
    char name[PAPI_MAX_STR_LEN];

    if ((*check = PAPI_event_code_to_name(*code, name)) == PAPI_OK)
        fortran_assign(text, length, name);
}

SUBROUTINE(get_event_info, GET_EVENT_INFO, const int *code, char *symbol, char *long_text,
           char *short_text, int *count, char *note, int *flags, int *check, int symbol_length,
           int long_length, int short_length, int note_length)
{
    PAPI_event_info_t info;

    if ((*check = PAPI_get_event_info(*code, &info)) != PAPI_OK)
        return;
    fortran_assign(symbol, symbol_length, info.symbol);
    fortran_assign(long_text, long_length, info.long_descr);
    fortran_assign(short_text, short_length, info.short_descr);
    fortran_assign(note, note_length, info.note);
    *count = (int)info.count;
    *flags = 0;
}

SUBROUTINE(num_hwctrs, NUM_HWCTRS, int *count)
{
    *count = PAPI_num_hwctrs();
}

SUBROUTINE(num_cmp_hwctrs, NUM_CMP_HWCTRS, const int *component, int *count)
{
    *count = PAPI_num_cmp_hwctrs(*component);
}

SUBROUTINE(get_clockrate, GET_CLOCKRATE, int *mhz)
{
    *mhz = PAPI_get_opt(PAPI_CLOCKRATE, NULL);
}

SUBROUTINE(get_hardware_info, GET_HARDWARE_INFO, int *node_cpus, int *nodes, int *cpus, int *vendor,
           char *vendor_name, int *model, char *model_name, float *revision, float *mhz,
           int vendor_length, int model_length)
{

    const PAPI_hw_info_t *info = PAPI_get_hardware_info();

    *node_cpus = info->ncpu;
    *nodes = info->nnodes;
    *cpus = info->totalcpus;
    *vendor = info->vendor;
    *model = info->model;
    *revision = info->revision;
    *mhz = (float)info->cpu_max_mhz;
    fortran_assign(vendor_name, vendor_length, info->vendor_string);
    fortran_assign(model_name, model_length, info->model_string);
}

SUBROUTINE(get_exe_info, GET_EXE_INFO, char *path, char *name, long long *text_start,
           long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
           long long *bss_end, int *check, int path_length, int name_length)
{
    const PAPI_exe_info_t *info = PAPI_get_executable_info();

    *check = PAPI_OK;
    fortran_assign(path, path_length, info->fullname);
    fortran_assign(name, name_length, info->address_info.name);
    *text_start = (intptr_t)info->address_info.text_start;
    *text_end = (intptr_t)info->address_info.text_end;
    *data_start = (intptr_t)info->address_info.data_start;
    *data_end = (intptr_t)info->address_info.data_end;
    *bss_start = (intptr_t)info->address_info.bss_start;
    *bss_end = (intptr_t)info->address_info.bss_end;
}

/* In Fortran `sizes` is an array of PAPIF_DMEM_MAXVAL. */
SUBROUTINE(get_dmem_info, GET_DMEM_INFO, PAPI_dmem_info_t *sizes, int *check)
{
    *check = PAPI_get_dmem_info(sizes);
}
