#include "tool/result/merge_functions.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "tool/result/merge_tables.h"

#include <string.h>

/* Static functions may share a symbol. */
#define AMBIGUOUS (NONE - 1)

static bool has_source(const struct profile *whole, uint32_t function)
{
    return whole->functions.items[function].file != NONE;
}

static bool is_bare(const struct profile *whole, uint32_t function)
{
    return !has_source(whole, function) && whole->functions.items[function].kind == FUNCTION_NAMED;
}

static uint64_t symbol_key(const struct function *function)
{
    return hash_bytes(function->symbol_name, strlen(function->symbol_name)) + function->object;
}

static void match_symbols(const struct profile *whole, uint32_t *same)
{
    const struct function *functions = whole->functions.items;
    struct map known = {0};

    for (uint32_t i = 0; i < whole->functions.count; i++)
        if (has_source(whole, i) && *functions[i].symbol_name &&
            map_intern(&known, symbol_key(&functions[i]), i) != i)
            map_set(&known, symbol_key(&functions[i]), AMBIGUOUS);
    for (uint32_t i = 0; i < whole->functions.count; i++) {
        uint32_t match = map_find(&known, symbol_key(&functions[i]));

        same[i] = is_bare(whole, i) && match < AMBIGUOUS &&
                          strcmp(functions[i].full_name, functions[match].full_name) == 0
                      ? match
                      : i;
    }
    map_free(&known);
}

/* The bare location gets the other's lines and inlined functions too. */
static void match_addresses(struct profile *whole, uint32_t *same)
{
    struct location *locations = whole->locations.items;
    struct bytes_map known = {0};

    for (uint32_t i = 0; i < whole->locations.count; i++) {
        uint64_t key[] = {locations[i].object, locations[i].address};

        if (has_source(whole, profile_holder(whole, i)))
            bytes_map_intern(&known, key, sizeof key, i);
    }
    for (uint32_t i = 0; i < whole->locations.count; i++) {
        uint64_t key[] = {locations[i].object, locations[i].address};
        uint32_t match = bytes_map_find(&known, key, sizeof key), holder = profile_holder(whole, i);

        if (match == NONE || !is_bare(whole, holder))
            continue;
        same[holder] = profile_holder(whole, match);
        locations[i] = locations[match];
    }
    bytes_map_free(&known);
}

/* Where both stored a stretch of code, the one with lines stays. */
static void drop_repeated_code(struct profile *whole, const uint32_t *same)
{
    struct bytes_map known = {0};
    size_t kept = 0;

    VEC_EACH(code, &whole->code) {
        uint64_t key[] = {code->function, code->address};

        bytes_map_intern(&known, key, sizeof key, true);
    }
    VEC_EACH(code, &whole->code) {
        uint64_t key[] = {same[code->function], code->address};

        if (key[0] == code->function || bytes_map_find(&known, key, sizeof key) == NONE)
            whole->code.items[kept++] = *code;
    }
    whole->code.count = kept;
    bytes_map_free(&known);
}

void functions_reconcile(struct profile *whole)
{
    size_t count = whole->functions.count;
    uint32_t *same = alloc_array(count, sizeof *same), *moved = alloc_array(count, sizeof *moved);
    uint32_t kept = 0;

    match_symbols(whole, same);
    match_addresses(whole, same);
    drop_repeated_code(whole, same);
    for (uint32_t i = 0; i < count; i++) {
        moved[i] = kept;
        if (same[i] == i)
            whole->functions.items[kept++] = whole->functions.items[i];
    }
    for (uint32_t i = 0; i < count; i++)
        moved[i] = moved[same[i]];
    whole->functions.count = kept;
    if (kept < count)
        tables_renumber(whole, offsetof(struct profile, functions), moved);
    free(moved);
    free(same);
}
