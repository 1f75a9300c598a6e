#include "tool/ingest/symbols/names.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/cxx_names.h"
#include "tool/ingest/symbols/rust_names.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* From libstdc++, which has no C header. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The offset of the first ".WORD" or ".WORD.ANYTHING" within `length` bytes; else `length`. */
static size_t find_suffix(const char *symbol, size_t length, const char *const *words, size_t count)
{
    for (size_t at = 1; at < length; at++) {
        if (symbol[at] != '.')
            continue;
        size_t size = strcspn(symbol + at + 1, ".@");
        for (size_t i = 0; i < count; i++)
            if (strlen(words[i]) == size && memcmp(symbol + at + 1, words[i], size) == 0)
                return at;
    }
    return length;
}

size_t name_source_length(const char *symbol)
{
    static const char *const clones[] = {"constprop",  "isra",        "part",     "cold",
                                         "localalias", "specialized", "simdclone"};

    return find_suffix(symbol, strcspn(symbol, "@"), clones, COUNT_OF(clones));
}

bool name_is_clone(const char *symbol)
{
    return symbol[name_source_length(symbol)] == '.';
}

bool name_is_mangled(const char *symbol)
{
    return starts_with(symbol, "_Z") || rust_is_v0(symbol);
}

int name_obscurity(const char *symbol)
{
    if (name_is_mangled(symbol))
        return 0;
    return (int)strspn(symbol, "_") + starts_with(symbol, "__GI_");
}

bool name_is_orphan_openmp_body(const char *symbol)
{
    return starts_with(symbol, ".omp_outlined.") || starts_with(symbol, ".omp_task_entry.");
}

/* Where the name of the function around an OpenMP body ends, or NULL. */
static const char *openmp_suffix(const char *symbol)
{
    const char *suffix = strstr(symbol, "._omp_fn.");

    return suffix ? suffix : strstr(symbol, ".omp_outlined");
}

bool name_is_openmp_body(const char *symbol)
{
    return openmp_suffix(symbol) || name_is_orphan_openmp_body(symbol);
}

/* Cuts off what compilers add to keep statics and nested functions of one name apart. */
static void cut_uniquifier(char *symbol)
{
    static const char *const words[] = {"lto_priv", "llvm", "__uniq"};

    symbol[find_suffix(symbol, strlen(symbol), words, COUNT_OF(words))] = '\0';
    char *dot = strchr(symbol, '.');
    if (dot && dot > symbol && dot[1] && !dot[1 + strspn(dot + 1, DIGITS)])
        *dot = '\0';
}

/* gfortran writes __MODULE_MOD_PROCEDURE, with the names in lower case. */
static const char *fortran_name(struct arena *arena, const char *symbol)
{
    const char *separator = starts_with(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;

    if (strcmp(symbol, "MAIN__") == 0)
        return "MAIN";
    if (!separator || symbol[2] < 'a' || symbol[2] > 'z')
        return NULL;
    return arena_format(arena, "%.*s::%s", (int)(separator - symbol - 2), symbol + 2,
                        separator + strlen("_MOD_"));
}

/* NULL unless the symbol is C++. A suffix such as that of a target clone, ".avx2", is dropped. */
static const char *demangle(struct arena *arena, const char *symbol)
{
    int status;

    if (!name_is_mangled(symbol))
        return NULL;
    char *text = __cxa_demangle(symbol, NULL, NULL, &status);
    char *clone = text ? strstr(text, " [clone ") : NULL;
    if (clone)
        *clone = '\0';
    const char *copy = arena_string(arena, text);
    free(text);
    return copy;
}

struct names names_of_openmp_body(struct arena *arena, const struct names *parent,
                                  const char *symbol, uint32_t line, unsigned long number)
{
    const char *tag = line     ? arena_format(arena, "{OpenMP:%u}", line)
                      : number ? arena_format(arena, "{OpenMP#%lu}", number)
                               : "{OpenMP}";

    if (!parent)
        return (struct names){tag, tag, symbol};
    return (struct names){arena_format(arena, "%s::%s", parent->name, tag),
                          arena_format(arena, "%s::%s", parent->full_name, tag), symbol};
}

static struct names outlined_names(struct arena *arena, const char *symbol, uint32_t line)
{
    if (name_is_orphan_openmp_body(symbol))
        return names_of_openmp_body(arena, NULL, symbol, line, 0);
    const char *suffix = openmp_suffix(symbol), *digits = strpbrk(suffix, DIGITS);
    struct names parent =
        names_of_symbol(arena, arena_copy(arena, symbol, (size_t)(suffix - symbol)), 0);
    return names_of_openmp_body(arena, &parent, symbol, line,
                                digits ? strtoul(digits, NULL, 10) + 1 : 0);
}

struct names names_of_symbol(struct arena *arena, const char *symbol, uint32_t line)
{
    size_t length = name_source_length(symbol);

    symbol = arena_copy(arena, symbol, length ? length : strlen(symbol));
    if (name_is_openmp_body(symbol))
        return outlined_names(arena, symbol, line);
    /* glibc calls its own functions through aliases with this prefix. */
    char *plain = arena_string(arena, symbol + (starts_with(symbol, "__GI_") ? 5 : 0));
    cut_uniquifier(plain);
    const char *readable = demangle(arena, plain);
    const char *rust = readable ? rust_unescape(arena, readable) : rust_demangle_v0(arena, plain);
    if (rust)
        return (struct names){rust_short_name(arena, rust), rust, symbol};
    if (readable)
        return (struct names){cxx_short_name(arena, readable, line), readable, symbol};
    readable = fortran_name(arena, plain);
    if (!readable)
        readable = *plain ? plain : symbol;
    return (struct names){readable, readable, symbol};
}
