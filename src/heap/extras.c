#include "heap/extras.h"

#include "heap/counted.h"
#include "preload/next.h"
#include "preload/patch.h"

#include <string.h>

/* Each takes a size or a block, and at most two more words, which are passed on unread. */
#define EACH_FORM_OF_NEW(X, name) \
    X(name) X(name##RKSt9nothrow_t) X(name##St11align_val_t) X(name##St11align_val_tRKSt9nothrow_t)
#define EACH_FORM_OF_DELETE(X, name) EACH_FORM_OF_NEW(X, name) X(name##m) X(name##mSt11align_val_t)

// clang-format off
#define EACH_THAT_ALLOCATES(X)                                                                   \
    EACH_FORM_OF_NEW(X, _Znwm) EACH_FORM_OF_NEW(X, _Znam) X(mallocx) X(tc_malloc_skip_new_handler) \
    X(mi_malloc_small) X(mi_zalloc) X(mi_zalloc_small) X(mi_malloc_aligned) X(mi_zalloc_aligned)  \
    X(mi_new_nothrow) X(mi_new_aligned_nothrow)
#define EACH_THAT_FREES(X)                                                                       \
    EACH_FORM_OF_DELETE(X, _ZdlPv) EACH_FORM_OF_DELETE(X, _ZdaPv) X(dallocx) X(sdallocx)          \
    X(free_sized) X(free_aligned_sized) X(mi_free_aligned) X(mi_free_size_aligned)
#define EACH_THAT_RESIZES(X) X(rallocx) X(mi_realloc_aligned) X(mi_rezalloc) X(mi_rezalloc_aligned)
#define EACH_EXTRA(X) EACH_THAT_ALLOCATES(X) EACH_THAT_FREES(X) EACH_THAT_RESIZES(X) X(xallocx)
// clang-format on

#define PLACE(name) AT_##name,
enum { EACH_EXTRA(PLACE) EXTRA_COUNT };

static void *real[EXTRA_COUNT];

typedef uintptr_t word;

/* operator new may throw, or run the program's handler, so the thread is not marked as inside
 * meanwhile. If it calls malloc, that counts the block. */
#define ALLOCATES(name)                                                                            \
    static void *stand_in_##name(size_t size, word second, word third)                             \
    {                                                                                              \
        heap_call.last_counted = NULL;                                                             \
        void *block = ((__typeof__(stand_in_##name) *)real[AT_##name])(size, second, third);       \
        return block == heap_call.last_counted ? block : leave(enter(), block, size, CALL_SITE()); \
    }

/* It may call free, which must not count the block again. */
#define FREES(name)                                                             \
    static void stand_in_##name(void *block, word second, word third)           \
    {                                                                           \
        count_free(block);                                                      \
        bool is_outermost = enter();                                            \
        ((__typeof__(stand_in_##name) *)real[AT_##name])(block, second, third); \
        heap_call.is_inside = !is_outermost;                                    \
    }

#define RESIZES(name)                                                                        \
    static void *stand_in_##name(void *block, size_t size, word third)                       \
    {                                                                                        \
        RETURN_RESIZED(((__typeof__(stand_in_##name) *)real[AT_##name])(block, size, third), \
                       block, size);                                                         \
    }

EACH_THAT_ALLOCATES(ALLOCATES)
EACH_THAT_FREES(FREES)
EACH_THAT_RESIZES(RESIZES)

/* Resizes in place, and gives the block's size, which is below `size` if it could not. */
static size_t stand_in_xallocx(void *block, size_t size, size_t extra, int flags)
{
    bool is_outermost = enter();
    size_t usable = ((__typeof__(stand_in_xallocx) *)real[AT_xallocx])(block, size, extra, flags);

    if (is_outermost && usable >= size)
        blocks_count_free(blocks_detach(block));
    leave(is_outermost, usable >= size ? block : NULL, size, CALL_SITE());
    return usable;
}

enum { MOST_ROUTES = 256 };

/* Of every symbol of the allocator that has a stand-in. */
struct routes {
    size_t count;
    struct route {
        const char *name;
        void *real, *stand_in;
    } items[MOST_ROUTES];
    bool has_failed;
};

static void add_route(struct routes *routes, struct route route)
{
    if (routes->count < MOST_ROUTES)
        routes->items[routes->count++] = route;
}

static void add_named(struct routes *routes, const struct dynamic *allocator, const char *name,
                      void *stand_in, void **found)
{
    const Elf64_Sym *symbol = dynamic_find(allocator, name, "");

    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC) {
        *found = dynamic_address(allocator, symbol);
        add_route(routes, (struct route){name, *found, stand_in});
    }
}

/* A function with several names goes to the stand-in of its own name, or else to any of them. */
static void *stand_in_for(const struct routes *routes, const char *name, const void *address)
{
    void *stand_in = NULL;

    for (const struct route *route = routes->items; route < routes->items + routes->count; route++)
        if (route->real == address && (!stand_in || strcmp(route->name, name) == 0))
            stand_in = route->stand_in;
    return stand_in;
}

static void redirect_symbol(const struct dynamic *allocator, Elf64_Sym *symbol, void *routes)
{
    void *stand_in =
        stand_in_for(routes, dynamic_name(allocator, symbol), dynamic_address(allocator, symbol));

    if (stand_in)
        symbol->st_value = (uintptr_t)stand_in - allocator->map->l_addr;
}

static void redirect_slot(const struct dynamic *user, const Elf64_Sym *symbol, void **slot,
                          void *context)
{
    struct routes *routes = context;
    void *bound, *stand_in;
    struct patch patch;

    memcpy(&bound, slot, sizeof bound);
    if (!(stand_in = stand_in_for(routes, dynamic_name(user, symbol), bound)))
        return;
    if (patch_begin(&patch, user->map, slot)) {
        memcpy(slot, &stand_in, sizeof stand_in);
        patch_end(&patch);
    } else {
        routes->has_failed = true;
    }
}

static void find_routes(struct routes *routes, const struct dynamic *allocator)
{
    static const char standard[][16] = {"malloc",   "calloc",        "realloc",
                                        "free",     "aligned_alloc", "posix_memalign",
                                        "memalign", "valloc",        "pvalloc"};
    struct dynamic own = dynamic_of(dynamic_own_map());
    void *unused;

    for (size_t i = 0; i < sizeof standard / sizeof *standard; i++)
        if (next_object(standard[i]).map == allocator->map)
            add_named(routes, allocator, standard[i],
                      dynamic_address(&own, dynamic_find(&own, standard[i], "")), &unused);
#define ADD(name) add_named(routes, allocator, #name, stand_in_##name, &real[AT_##name]);
    EACH_EXTRA(ADD)
}

/* The symbols serve later look-ups; the objects of the start-up may have been bound already. */
bool extras_redirect(const struct dynamic *allocator)
{
    struct routes routes = {0};
    struct patch patch;

    next_find_all();
    find_routes(&routes, allocator);
    if (!patch_begin(&patch, allocator->map, allocator->symbols))
        return false;
    dynamic_each_function(allocator, redirect_symbol, &routes);
    patch_end(&patch);
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        struct dynamic user = dynamic_of(map);

        dynamic_each_slot(&user, redirect_slot, &routes);
    }
    return !routes.has_failed;
}
