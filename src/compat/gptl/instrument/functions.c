#include "compat/gptl/instrument/functions.h"

#include "common/base/hash.h"
#include "common/base/syscall.h"
#include "compat/gptl/instrument/symbols.h"
#include "compat/gptl/state.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 14, NAME_SIZE = GPTL_NAME_MOST + 1, FUNCTIONS_A_BLOCK = 512 };

struct function {
    void *address;
    struct function *next_by_address, *next_by_name;
    struct symbol symbol;
    char name[NAME_SIZE];
};

/* Present if the program has a C++ runtime. */
char *demangle(const char *symbol, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle") __attribute__((weak, visibility("default")));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all but reading by_address */
static struct function *_Atomic by_address[BUCKETS];
static struct function *by_name[BUCKETS];

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static size_t bucket_of(const void *address)
{
    return hash_number((uintptr_t)address) % BUCKETS;
}

static struct function **name_bucket(const char *name)
{
    return &by_name[hash_bytes(name, strlen(name)) % BUCKETS];
}

static inline struct function *find_function(void *address)
{
    struct function *function = by_address[bucket_of(address)];

    /* After dlclose, another library may come to the same address. */
    for (; function; function = function->next_by_address)
        if (function->address == address &&
            (!*function->symbol.object ||
             strcmp(function->symbol.object, object_name_at(address)) == 0))
            break;
    return function;
}

static void write_name(char *name, const struct symbol *symbol)
{
    const char *text = symbol->name;

    if (!text) {
        snprintf(name, NAME_SIZE, "%.40s+0x%" PRIxPTR,
                 *symbol->object ? basename(symbol->object) : program_invocation_short_name,
                 symbol->offset);
        return;
    }
    /* Compilers add such endings as ".0", ".lto_priv.1" and "@VERSION". */
    char bare[2048];
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(text + 1, ".@") + 1, text);
    char *cxx = demangle && strncmp(bare, "_Z", 2) == 0 ? demangle(bare, NULL, NULL, NULL) : NULL;
    const char *module_end = strncmp(bare, "__", 2) == 0 ? strstr(bare + 2, "_MOD_") : NULL;

    if (module_end)
        snprintf(name, NAME_SIZE, "%.*s::%s", (int)(module_end - bare - 2), bare + 2,
                 module_end + strlen("_MOD_"));
    else if (strcmp(bare, "MAIN__") == 0)
        snprintf(name, NAME_SIZE, "MAIN");
    else
        snprintf(name, NAME_SIZE, "%.*s", NAME_SIZE - 1, cxx ? cxx : bare);
    free(cxx);
}

/* A library that is loaded again, at another address, keeps its functions' names. */
static bool has_name_of_another(const struct function *function)
{
    for (struct function *other = *name_bucket(function->name); other; other = other->next_by_name)
        if (strcmp(other->name, function->name) == 0)
            return other->symbol.offset != function->symbol.offset ||
                   strcmp(other->symbol.object, function->symbol.object) != 0;
    return false;
}

static void make_name_unique(struct function *function)
{
    size_t length = strlen(function->name);

    for (uintptr_t tag = function->symbol.offset; has_name_of_another(function); tag++) {
        char ending[sizeof "@" + 2 * sizeof tag];
        size_t size = (size_t)snprintf(ending, sizeof ending, "@%" PRIxPTR, tag) + 1;

        memcpy(function->name + (length + size > NAME_SIZE ? NAME_SIZE - size : length), ending,
               size);
    }
}

static struct function *keep_function(const struct function *draft)
{
    static struct function *spare;
    static size_t spare_count;

    if (!spare_count) {
        spare = map_pages(FUNCTIONS_A_BLOCK * sizeof *spare);
        if (!spare)
            return NULL;
        spare_count = FUNCTIONS_A_BLOCK;
    }
    struct function *function = &spare[--spare_count];
    *function = *draft;
    make_name_unique(function);

    struct function **named = name_bucket(function->name);
    size_t bucket = bucket_of(function->address);
    function->next_by_name = *named;
    *named = function;
    function->next_by_address = by_address[bucket];
    by_address[bucket] = function;
    return function;
}

__attribute__((noinline, cold)) static struct function *add_function(void *address)
{
    struct function draft = {.address = address};
    int saved_errno = errno, cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    take_lock();
    draft.symbol = symbol_at(address);
    drop_lock();
    write_name(draft.name, &draft.symbol); /* may call malloc, so not under the lock */
    take_lock();
    struct function *function = find_function(address);
    if (!function)
        function = keep_function(&draft);
    drop_lock();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return function;
}

const char *function_name(void *address)
{
    const struct function *function = find_function(address);

    if (!function)
        function = add_function(address);
    return function ? function->name : NULL;
}
