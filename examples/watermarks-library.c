/* A library that publishes four numbers about its own work. It needs no libpapi. */
#include "watermarks.h"

#include <sde_lib.h>

static double computed_value;
static long long iterations, low_reached, high_reached;

static papi_handle_t declare_events(const papi_sde_fptr_struct_t *sde)
{
    static const struct {
        const char *name;
        int mode, type;
        void *variable;
        const char *meaning;
    } events[] = {
        {"COMPUTED_VALUE", PAPI_SDE_INSTANT, PAPI_SDE_double, &computed_value,
         "sum of the values between the watermarks"},
        {"TOTAL_ITERATIONS", PAPI_SDE_DELTA, PAPI_SDE_long_long, &iterations, "steps taken"},
        {"LOW_WATERMARK_REACHED", PAPI_SDE_DELTA, PAPI_SDE_long_long, &low_reached,
         "values under 0.1"},
        {"HIGH_WATERMARK_REACHED", PAPI_SDE_DELTA, PAPI_SDE_long_long, &high_reached,
         "values over 0.9"},
    };
    papi_handle_t library = sde->init("Simple");

    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        sde->register_counter(library, events[i].name, PAPI_SDE_RO | events[i].mode, events[i].type,
                              events[i].variable);
        sde->describe_counter(library, events[i].name, events[i].meaning);
    }
    return library;
}

papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *calls)
{
    return declare_events(calls);
}

void simple_init(void)
{
    papi_sde_fptr_struct_t calls;

    POPULATE_SDE_FPTR_STRUCT(calls);
    declare_events(&calls);
}

/* The map is chaotic: the order of these operations decides the counts. */
static double step(double x)
{
    double x2 = x * x, x3 = x2 * x, x4 = x2 * x2;
    double root = 42.53 * x4 - 67.0 * x3 + 25.0 * x2 + x / 2.15;
    double y = root * root;

    return y < 0.01 ? 0.5 - y : y;
}

double simple_compute(double x)
{
    double sum = 0;

    if (x > 1)
        x = 1 / x;
    if (x < 1e-6)
        x += 0.3579;
    do {
        x = step(x);
        sum += x;
        iterations++;
        if (x < 0.1)
            low_reached++;
        else if (x > 0.9)
            high_reached++;
        else
            computed_value += x;
    } while (x <= 0.61 || x >= 0.69);
    return sum;
}
