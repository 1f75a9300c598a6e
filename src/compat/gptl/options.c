#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"

#include <limits.h>

struct option_rule {
    const char *name;
    int initial, least, greatest;
};

#define NUMBER(name, initial, least, greatest) [name] = {#name, initial, least, greatest}
#define SWITCH(name, initial) NUMBER(name, initial, INT_MIN, INT_MAX)

static const struct option_rule option_rules[GPTL_OPTION_COUNT] = {
    SWITCH(GPTLsync_mpi, false),
    SWITCH(GPTLwall, true),
    SWITCH(GPTLcpu, false),
    SWITCH(GPTLabort_on_error, false),
    SWITCH(GPTLoverhead, true),
    NUMBER(GPTLdepthlimit, 99999, INT_MIN, INT_MAX),
    SWITCH(GPTLverbose, false),
    SWITCH(GPTLnarrowprint, true),
    SWITCH(GPTLpercent, false),
    SWITCH(GPTLpersec, true),
    SWITCH(GPTLmultiplex, false),
    SWITCH(GPTLdopr_preamble, true),
    SWITCH(GPTLdopr_threadsort, true),
    SWITCH(GPTLdopr_multparent, true),
    SWITCH(GPTLdopr_collision, false),
    NUMBER(GPTLprint_method, GPTLmost_frequent, GPTLfirst_parent, GPTLfull_tree),
    SWITCH(GPTLdopr_memusage, false),
    NUMBER(GPTLtablesize, 1023, 2, INT_MAX),
    NUMBER(GPTLmaxthreads, INT_MAX, 1, INT_MAX),
    SWITCH(GPTLonlyprint_rank0, false),
    NUMBER(GPTLmem_growth, 0, 0, 100),
};

static struct {
    bool is_set;
    int value;
} settings[GPTL_OPTION_COUNT];

int gptl_option(GPTLoption option)
{
    return settings[option].is_set ? settings[option].value : option_rules[option].initial;
}

void gptl_options_reset(void)
{
    for (int option = 0; option < GPTL_OPTION_COUNT; option++)
        settings[option].is_set = false;
    gptl.clock = GPTLgettimeofday;
}

int gptl_option_set(const char *call, int option, int value)
{
    if (option < 0 || option >= GPTL_OPTION_COUNT || !option_rules[option].name)
        return gptl_error(call, "there is no option %d", option);

    const struct option_rule *rule = &option_rules[option];
    if (value < rule->least || value > rule->greatest)
        return gptl_error(call, "%s must be from %d to %d, not %d", rule->name, rule->least,
                          rule->greatest, value);
    settings[option].is_set = true;
    settings[option].value = value;
    gptl_tell("GPTLsetoption: %s = %d\n", rule->name, value);
    return 0;
}
