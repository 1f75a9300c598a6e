#include "compat/gptl/state.h"

#include "compat/gptl/messages.h"

struct gptl_state gptl = {.short_way = GPTL_NO_SESSION, .clock = GPTLgettimeofday};

bool gptl_is_ready(const char *call)
{
    if (gptl.is_initialized)
        return true;
    gptl_error(call, "GPTLinitialize has not been called");
    return false;
}

double gptl_seconds_per_tick(void)
{
    return gptl.clock != GPTLplacebo && gptl_option(GPTLwall) ? region_seconds_per_tick() : 0;
}
