/* Makes the SDE and PAPI calls that standard input names, and prints a line for each.
 * It builds against sonde and against PAPI itself. A line is: COMMAND NAME NUMBER NUMBER. */
#include <dlfcn.h>
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* PAPI 7.0 lacks these. */
__attribute__((weak)) int papi_sde_enable(papi_handle_t), papi_sde_disable(papi_handle_t);

#define IS(word) (strcmp(command, word) == 0)

static struct variable {
    char name[64];
    int type;
    union {
        long long wide;
        int narrow;
        double real;
        float single;
    } value;
    void *handle;
} variables[256];
static papi_handle_t library;
static void *plugin;
static int set = PAPI_NULL, added, overflows;
static char shapes[64]; /* how each event of the set is printed */
static char command[32], name[64];
static long long a, b;

static struct variable *variable(void)
{
    struct variable *found = variables;

    while (*found->name && strcmp(found->name, name) != 0)
        found++;
    strcpy(found->name, name);
    return found;
}

static long long twice(void *number)
{
    return 2 * *(long long *)number;
}

static void on_overflow(int which, void *pc, long long vector, void *context)
{
    (void)pc;
    (void)context;
    overflows += which == set && vector == 1;
}

static void print_set(cset_list_object_t *list)
{
    unsigned counts[2][64] = {0};

    for (; list; list = list->next)
        counts[list->type_id][*(int *)list->ptr] += list->count;
    for (int i = 0; i < 128; i++)
        if (counts[i / 64][i % 64])
            printf("%d/%d*%u,", i / 64, i % 64, counts[i / 64][i % 64]);
    putchar('.');
}

/* Shapes: i integer, d double, p pointer to one number, s series after its count, c counting set.
 */
static int print_values(int code, const long long *values)
{
    for (int i = 0; i < added && code == PAPI_OK; i++, putchar(' ')) {
        long long *pointer = (long long *)values[i];
        double real;

        memcpy(&real, &values[i], sizeof real);
        if (shapes[i] == 'd')
            printf("%g", real);
        else if (shapes[i] == 'c')
            print_set((cset_list_object_t *)pointer);
        else if (shapes[i] == 'p' && pointer)
            printf("%lld", *pointer);
        else if (shapes[i] == 'p')
            printf("null");
        else if (shapes[i] == 's')
            for (long long k = 0; k <= values[i - 1]; k++)
                k < values[i - 1] ? printf("%lld,", pointer[k]) : putchar('.');
        else
            printf("%lld", values[i]);
    }
    return code;
}

static int reader_call(void)
{
    long long values[64] = {a, b};
    char full[128];
    int code;

    snprintf(full, sizeof full, "sde:::Lib::%s", name);
    if (strncmp(command, "add", 3) == 0) {
        shapes[added] = command[3] ? command[4] : 'i';
        added += (code = PAPI_add_named_event(set, full)) == PAPI_OK;
        return code;
    }
    if (IS("overflow")) {
        PAPI_event_name_to_code(full, &code);
        return PAPI_overflow(set, code, a, PAPI_OVERFLOW_HARDWARE, on_overflow);
    }
    if (IS("overflows"))
        return overflows;
    if (IS("start"))
        return PAPI_start(set);
    if (IS("reset"))
        return PAPI_reset(set);
    if (IS("write"))
        return PAPI_write(set, values);
    if (IS("read"))
        return print_values(PAPI_read(set, values), values);
    if (IS("accum"))
        return print_values(PAPI_accum(set, values), values);
    if (IS("stop"))
        return print_values(PAPI_stop(set, values), values);
    if (IS("dlopen"))
        return !(plugin = dlopen(getenv("PLUGIN"), RTLD_NOW));
    if (IS("call"))
        return ((int (*)(long long))dlsym(plugin, name))(a);
    if (IS("dlclose"))
        return dlclose(plugin) || dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_NOLOAD);
    exit(2);
}

static int bump(struct variable *v)
{
    if (v->type == PAPI_SDE_int)
        v->value.narrow += a;
    else if (v->type == PAPI_SDE_double)
        v->value.real += a / 4.0;
    else if (v->type == PAPI_SDE_float)
        v->value.single += a / 4.0;
    else
        v->value.wide += a;
    return 0;
}

static int call(void)
{
    struct variable *v = variable();
    int element[2] = {a, 0};
    char group[32];

    snprintf(group, sizeof group, "g%lld", a);
    if (IS("register"))
        return papi_sde_register_counter(library, name, a, v->type = b, &v->value);
    if (IS("callback"))
        return papi_sde_register_counter_cb(library, name, a, 0, twice, &v->value);
    if (IS("bump"))
        return bump(v);
    if (IS("variable"))
        return v->value.wide;
    if (IS("unregister"))
        return papi_sde_unregister_counter(library, name);
    if (IS("describe"))
        return papi_sde_describe_counter(library, name, "text");
    if (IS("group"))
        return papi_sde_add_counter_to_group(library, name, group, b);
    if (IS("create"))
        return papi_sde_create_counter(library, name, a, &v->handle);
    if (IS("inc"))
        return papi_sde_inc_counter(v->handle, a);
    if (IS("zero"))
        return papi_sde_reset_counter(v->handle);
    if (IS("recorder"))
        return papi_sde_create_recorder(library, name, sizeof a, papi_sde_compare_long_long,
                                        &v->handle);
    if (IS("record"))
        return papi_sde_record(v->handle, b ? b : sizeof a, &a);
    if (IS("clear"))
        return papi_sde_reset_recorder(v->handle);
    if (IS("set"))
        return papi_sde_create_counting_set(library, name, &v->handle);
    if (IS("insert"))
        return papi_sde_counting_set_insert(v->handle, sizeof element, sizeof(int), element, b);
    if (IS("remove"))
        return papi_sde_counting_set_remove(v->handle, sizeof(int), element, b);
    if (IS("disable"))
        return papi_sde_disable(library);
    if (IS("enable"))
        return papi_sde_enable(library);
    if (IS("shutdown"))
        return papi_sde_shutdown(library);
    return reader_call();
}

int main(void)
{
    char line[256];

    library = papi_sde_init("Lib");
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set))
        return 3;
    while (fgets(line, sizeof line, stdin)) {
        a = b = 0;
        sscanf(line, "%31s %63s %lld %lld", command, name, &a, &b);
        printf("=%d\n", call());
    }
    return 0;
}
