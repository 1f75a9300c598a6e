/* gptlprocess_namelist. It reads the file itself, so libgptl needs no Fortran runtime. */
#include "compat/gptl/events/codes.h"
#include "compat/gptl/fortran/entry.h"
#include "compat/gptl/fortran/namelist_syntax.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define CALL "gptlprocess_namelist"
#define COMPLAIN(reader, format, ...) \
    gptl_error(CALL, "%s:%d: " format, (reader)->path, (reader)->namelist.line, __VA_ARGS__)

enum kind { LOGICAL, WHOLE, CLOCK, METHOD, EVENTS };

static const struct variable {
    const char *name;
    enum kind kind;
    int option;
} variables[] = {
    {"sync_mpi", LOGICAL, GPTLsync_mpi},
    {"wall", LOGICAL, GPTLwall},
    {"cpu", LOGICAL, GPTLcpu},
    {"abort_on_error", LOGICAL, GPTLabort_on_error},
    {"overhead", LOGICAL, GPTLoverhead},
    {"depthlimit", WHOLE, GPTLdepthlimit},
    {"verbose", LOGICAL, GPTLverbose},
    {"narrowprint", LOGICAL, GPTLnarrowprint},
    {"percent", LOGICAL, GPTLpercent},
    {"persec", LOGICAL, GPTLpersec},
    {"multiplex", LOGICAL, GPTLmultiplex},
    {"dopr_preamble", LOGICAL, GPTLdopr_preamble},
    {"dopr_threadsort", LOGICAL, GPTLdopr_threadsort},
    {"dopr_multparent", LOGICAL, GPTLdopr_multparent},
    {"dopr_collision", LOGICAL, GPTLdopr_collision},
    {"dopr_memusage", LOGICAL, GPTLdopr_memusage},
    {"tablesize", WHOLE, GPTLtablesize},
    {"maxthreads", WHOLE, GPTLmaxthreads},
    {"onlyprint_rank0", LOGICAL, GPTLonlyprint_rank0},
    {"mem_growth", WHOLE, GPTLmem_growth},
    {"print_method", METHOD, GPTLprint_method},
    {"utr", CLOCK, 0},
    {"eventlist", EVENTS, 0},
    {0},
};

/* In the order of their numbers, from 1. */
static const char clocks[] =
    "gettimeofday, nanotime, read_real_time, mpiwtime, clockgettime, papitime, placebo";
static const char methods[] = "first_parent, last_parent, most_frequent, full_tree";

struct reader {
    const char *path;
    struct namelist namelist;
    bool applies; /* the first pass only checks, so that a faulty file changes nothing */
};

static const struct variable *variable_named(const char *name)
{
    for (const struct variable *variable = variables; variable->name; variable++)
        if (strcasecmp(variable->name, name) == 0)
            return variable;
    return NULL;
}

/* The value's number among the choices; or 0, after an error. */
static int choose(const struct reader *reader, const char *name, const char *choices)
{
    const char *value = reader->namelist.token, *choice = choices;

    for (int number = 1; *choice; number++) {
        size_t length = strcspn(choice, ",");

        if (length == strlen(value) && strncasecmp(choice, value, length) == 0)
            return number;
        choice += length + strspn(choice + length, ", ");
    }
    COMPLAIN(reader, "%s cannot be '%s'; it is one of %s", name, value, choices);
    return 0;
}

/* A word that names nothing is an error, but the other settings hold. */
static void apply_word(const struct reader *reader, const struct variable *variable)
{
    const char *value = reader->namelist.token;
    int code;

    if (variable->kind == EVENTS) {
        if (gptl_event_code(CALL, value, &code) == 0)
            GPTLsetoption(code, 1);
    } else if (variable->kind == CLOCK) {
        if ((code = choose(reader, variable->name, clocks)))
            GPTLsetutr(code);
    } else if ((code = choose(reader, variable->name, methods))) {
        GPTLsetoption(variable->option, code);
    }
}

static int take_value(const struct reader *reader, const struct variable *variable)
{
    const char *value = reader->namelist.token;
    long number;

    if (variable->kind == LOGICAL) {
        char letter = value[*value == '.'];

        if (!letter || !strchr("tTfF", letter))
            return COMPLAIN(reader, "%s takes .true. or .false., not '%s'", variable->name, value);
        number = letter == 't' || letter == 'T';
    } else if (variable->kind == WHOLE) {
        char *end;

        number = strtol(value, &end, 10);
        if (end == value || *end || number < INT_MIN || number > INT_MAX)
            return COMPLAIN(reader, "%s takes a whole number, not '%s'", variable->name, value);
    } else {
        if (reader->applies && *value)
            apply_word(reader, variable);
        return 0;
    }
    if (reader->applies)
        GPTLsetoption(variable->option, (int)number);
    return 0;
}

static int read_group(const char *path, const char *text, bool applies)
{
    struct reader reader = {.path = path, .applies = applies};
    const char *token = reader.namelist.token;
    const struct variable *variable = NULL;
    int value_count = 0;

    if (!namelist_open(&reader.namelist, text, "gptlnl"))
        return gptl_error(CALL, "%s has no group &gptlnl", path);
    for (enum token_kind kind; (kind = namelist_next(&reader.namelist)) != TOKEN_GROUP_END;) {
        if (kind == TOKEN_FAULT)
            return COMPLAIN(&reader, "%s", token);
        if (kind == TOKEN_NAME) {
            variable = variable_named(token);
            value_count = 0;
            if (!variable)
                return COMPLAIN(&reader, "'%s' is no option of &gptlnl", token);
        } else if (!variable) {
            return COMPLAIN(&reader, "'%s' has no = after it", token);
        } else if (value_count++ && variable->kind != EVENTS) {
            return COMPLAIN(&reader, "%s takes one value, but '%s' follows", variable->name, token);
        } else if (take_value(&reader, variable)) {
            return -1;
        }
    }
    return 0;
}

/* The caller frees `text`, after a failure too. */
static int read_text(const char *path, char **text)
{
    FILE *file = fopen(path, "re");
    size_t size = 0;
    ssize_t length = file ? getdelim(text, &size, '\0', file) : -1;
    int cause = errno;
    bool is_empty = file && length < 0 && feof(file);

    if (file)
        fclose(file);
    if (is_empty)
        return gptl_error(CALL, "%s is empty, so it has no group &gptlnl", path);
    if (length < 0)
        return gptl_error(CALL, "cannot read %s: %s", path, strerror(cause));
    if ((*text)[length - 1] == '\0')
        return gptl_error(CALL, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    return 0;
}

FORTRAN(void, gptlprocess_namelist, const char *file, const int *unit, int *result, int length)
{
    const char *path = C_STRING(file, path_length(file, length));
    char *text = NULL;
    int saved_errno = errno;

    (void)unit;
    if (gptl.is_initialized)
        *result = gptl_error(CALL, "it must come before GPTLinitialize");
    else if (read_text(path, &text) || read_group(path, text, false))
        *result = -1;
    else
        *result = read_group(path, text, true);
    free(text);
    errno = saved_errno;
}
