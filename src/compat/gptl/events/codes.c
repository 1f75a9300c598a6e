#include "compat/gptl/events/codes.h"

#include "common/base/nearest.h"
#include "compat/gptl/messages.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <gptl.h>
#include <papi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libpapi numbers its native events from the bottom of their range, and never gets this far. */
enum { FIRST_OWN_CODE = PAPI_NATIVE_MASK | 1 << 29, OWN_CODES_MOST = 4096 };

/* For the codes that a program has from libpapi. NULL if it is not linked with that. */
#pragma weak PAPI_event_code_to_name

#define RATIO(name, ...) [name] = {#name, {__VA_ARGS__}}
#define ACCESSES                      \
    {                                 \
        "PAPI_LST_INS", "PAPI_L1_DCA" \
    }

static const struct gptl_ratio ratios[] = {
    RATIO(GPTL_IPC, {"PAPI_TOT_INS"}, {"PAPI_TOT_CYC"}),
    RATIO(GPTL_CI, {"PAPI_FP_OPS"}, ACCESSES),
    RATIO(GPTL_FPC, {"PAPI_FP_OPS"}, {"PAPI_TOT_CYC"}),
    RATIO(GPTL_FPI, {"PAPI_FP_OPS"}, {"PAPI_TOT_INS"}),
    RATIO(GPTL_LSTPI, ACCESSES, {"PAPI_TOT_INS"}),
    RATIO(GPTL_DCMRT, {"PAPI_L1_DCM"}, {"PAPI_L1_DCA"}),
    RATIO(GPTL_LSTPDCM, ACCESSES, {"PAPI_L1_DCM"}),
    RATIO(GPTL_L2MRT, {"PAPI_L2_TCM"}, {"PAPI_L2_TCA"}),
    RATIO(GPTL_LSTPL2M, ACCESSES, {"PAPI_L2_TCM"}),
    RATIO(GPTL_L3MRT, {"PAPI_L3_TCM"}, {"PAPI_L3_TCR", "PAPI_L3_TCA"}),
};

/* The header's masks and sizes are among these. */
static const struct constant {
    const char *name;
    int code;
} constants[] = {
#define NAME(name) {#name, (int)(name)},
#include "papi_presets.def"
    {0},
};

static char *_Atomic own_names[OWN_CODES_MOST]; /* with no lock, which a fork could leave held */

const struct gptl_ratio *gptl_ratio_of(int code)
{
    return code >= GPTL_IPC && code <= GPTL_L3MRT ? &ratios[code] : NULL;
}

bool gptl_is_event_code(int option)
{
    return gptl_ratio_of(option) || option & PAPI_UE_MASK;
}

static bool is_preset(const struct constant *constant)
{
    return IS_PRESET(constant->code) && constant->code < PAPI_END &&
           !strstr(constant->name, "_MASK");
}

static const char *name_of(int code)
{
    if (gptl_ratio_of(code))
        return ratios[code].name;
    if (code >= FIRST_OWN_CODE && code - FIRST_OWN_CODE < OWN_CODES_MOST)
        return own_names[code - FIRST_OWN_CODE];
    for (const struct constant *constant = constants; constant->name; constant++)
        if (constant->code == code && is_preset(constant))
            return constant->name;
    return NULL;
}

int gptl_event_name(const char *call, int code, char name[COUNTER_NAME_BYTES])
{
    const char *known = name_of(code);

    if (known)
        snprintf(name, COUNTER_NAME_BYTES, "%s", known);
    else if (!IS_NATIVE(code) || !PAPI_event_code_to_name ||
             PAPI_event_code_to_name(code, name) != PAPI_OK)
        return gptl_error(call, "no event has the code %d", code);
    return 0;
}

int gptl_event_error(const char *call, const char *name, const struct counter_problem *problem)
{
    char text[COUNTER_NAME_BYTES + 2 * COUNTER_TEXT_BYTES];

    counter_explain(name, problem, text, sizeof text);
    return gptl_error(call, "%s", text);
}

/* 0 if it is neither a ratio nor a preset. */
static int fixed_code(const char *name)
{
    for (int code = GPTL_IPC; code <= GPTL_L3MRT; code++)
        if (counter_names_match(name, ratios[code].name))
            return code;
    for (const struct constant *constant = constants; constant->name; constant++)
        if (counter_names_match(name, constant->name) && is_preset(constant))
            return constant->code;
    return 0;
}

/* 0 if there is no room. */
static int own_code(const char *name)
{
    char *copy = strdup(name);

    for (int place = 0; copy && place < OWN_CODES_MOST; place++) {
        char *known = NULL;
        if (atomic_compare_exchange_strong(&own_names[place], &known, copy))
            return FIRST_OWN_CODE + place;
        if (strcmp(known, name) == 0) {
            free(copy);
            return FIRST_OWN_CODE + place;
        }
    }
    free(copy);
    return 0;
}

static int refuse_name(const char *call, const char *name, const struct counter_problem *problem)
{
    struct nearest nearest = {.typed = name};

    for (int code = GPTL_IPC; code <= GPTL_L3MRT; code++)
        nearest_offer(&nearest, ratios[code].name);
    if (nearest.count && strncasecmp(name, "PAPI_", strlen("PAPI_")) != 0)
        return gptl_error(call, "%s: no such event; did you mean %s?", name, nearest.names[0]);
    return gptl_event_error(call, name, problem);
}

int gptl_event_code(const char *call, const char *name, int *code)
{
    struct counter_event event;
    struct counter_problem problem;
    int found = fixed_code(name), saved_errno = errno;

    if (found) {
        *code = found;
        return 0;
    }
    bool is_known =
        counter_find(name, &event, &problem) == 0 || problem.cause != COUNTER_UNKNOWN_NAME;
    found = is_known ? own_code(event.name) : 0;
    errno = saved_errno;
    if (!is_known)
        return refuse_name(call, name, &problem);
    if (!found)
        return gptl_error(call, "there is no room for the name %s", name);
    *code = found;
    return 0;
}

PUBLIC int GPTLevent_name_to_code(const char *name, int *code)
{
    return name && code ? gptl_event_code(__func__, name, code) : gptl_null_error(__func__);
}

PUBLIC int GPTLevent_code_to_name(int code, char *name)
{
    char whole[COUNTER_NAME_BYTES];

    if (!name)
        return gptl_null_error(__func__);
    if (gptl_event_name(__func__, code, whole) != 0)
        return -1;
    if (strlen(whole) >= PAPI_MAX_STR_LEN)
        return gptl_error(__func__, "the name %s is over %d bytes", whole, PAPI_MAX_STR_LEN - 1);
    memcpy(name, whole, strlen(whole) + 1);
    return 0;
}

/* The counters need no setting up. */
PUBLIC int GPTL_PAPIlibraryinit(void)
{
    return 0;
}
