/* Makes the PAPI call of each line of its input, and prints the result and any values.
 * A line is CALL SET EVENT NUMBER FLAGS; an EVENT may be a comma list. `bump` adds NUMBER to the
 * software-defined event sde:::test::cSET. */
#include <papi.h>
#include <pthread.h>
#include <sde_lib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 8, COUNTERS = 3 };

static long long counters[COUNTERS];
static char call[32], events[256];
static int set, number, flags;
static long long values[MOST];
static int value_count;

#define CALL(name, expression)   \
    if (strcmp(call, name) == 0) \
    return expression

static void ignore(int handle, void *pc, long long vector, void *context)
{
}

static unsigned long identify(void)
{
    return (unsigned long)pthread_self();
}

static int code_of(const char *name)
{
    int code = 0;

    PAPI_event_name_to_code(name, &code);
    return code;
}

static int with_list(int (*change)(int, int *, int))
{
    int codes[MOST], count = 0;

    for (char *rest = events, *name; (name = strsep(&rest, ","));)
        codes[count++] = code_of(name);
    return change(set, codes, count);
}

static int with_values(int (*use)(int, long long *))
{
    for (int i = 0; i < MOST; i++)
        values[i] = number;
    int result = use(set, values);

    value_count = result == PAPI_OK ? PAPI_num_events(set) : 0;
    return result;
}

static int shown(int result, const int *value)
{
    values[0] = *value;
    value_count = result == PAPI_OK;
    return result;
}

static int make_call(void)
{
    CALL("init", PAPI_library_init(PAPI_VERSION_NUMBER(7, set, 0, 0)));
    CALL("initialized", PAPI_is_initialized());
    CALL("shutdown", (PAPI_shutdown(), 0));
    CALL("create", shown(PAPI_create_eventset(&set), &set));
    CALL("destroy", shown(PAPI_destroy_eventset(&set), &set));
    CALL("cleanup", PAPI_cleanup_eventset(set));
    CALL("assign", PAPI_assign_eventset_component(set, PAPI_get_component_index(events)));
    CALL("add", PAPI_add_named_event(set, events));
    CALL("remove", PAPI_remove_named_event(set, events));
    CALL("add_all", with_list(PAPI_add_events));
    CALL("remove_all", with_list(PAPI_remove_events));
    CALL("code", shown(PAPI_event_name_to_code(events, &number), &number));
    CALL("size", PAPI_num_events(set));
    CALL("state", shown(PAPI_state(set, &number), &number));
    CALL("multiplex", PAPI_set_multiplex(set));
    CALL("overflow", PAPI_overflow(set, code_of(events), number, flags, ignore));
    CALL("overflow_to_null", PAPI_overflow(set, code_of(events), number, flags, NULL));
    CALL("start", PAPI_start(set));
    CALL("stop", with_values(PAPI_stop));
    CALL("stop_to_null", PAPI_stop(set, NULL));
    CALL("read", with_values(PAPI_read));
    CALL("accum", with_values(PAPI_accum));
    CALL("write", with_values(PAPI_write));
    CALL("reset", PAPI_reset(set));
    CALL("thread_init", PAPI_thread_init(identify));
    CALL("unregister", PAPI_unregister_thread());
    CALL("attach", PAPI_attach(set, 1));
    CALL("granularity", PAPI_set_granularity(set));
    CALL("disable", PAPI_disable_component_by_name(events));
    CALL("debug", PAPI_set_debug(set));
    CALL("perror", (PAPI_perror(events), 0));
    CALL("has_text", PAPI_strerror(set) != NULL);
    CALL("bump", (counters[set] += number, 0));
    abort();
}

int main(void)
{
    papi_handle_t library = papi_sde_init("test");
    char line[512];

    for (int i = 0; i < COUNTERS; i++) {
        snprintf(line, sizeof line, "c%d", i);
        papi_sde_register_counter(library, line, PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                  &counters[i]);
    }
    while (fgets(line, sizeof line, stdin)) {
        set = number = flags = value_count = 0;
        /* NOLINTNEXTLINE(cert-err34-c): the tests write the lines */
        sscanf(line, "%31s %d %255s %d %d", call, &set, events, &number, &flags);
        printf("%d", make_call());
        for (int i = 0; i < value_count; i++)
            printf(" %lld", values[i]);
        putchar('\n');
    }
    return 0;
}
