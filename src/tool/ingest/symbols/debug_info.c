#include "tool/ingest/symbols/debug_info.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/debug_file.h"
#include "tool/ingest/symbols/die_names.h"
#include "tool/ingest/symbols/sections.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fnmatch.h>
#include <string.h>

/* A function's own code, or one call that was inlined into it. */
struct instance {
    Dwarf_Die die;
    uint32_t caller; /* NONE for the function's own code */
    bool is_known;   /* the rest is filled in when first needed */
    bool is_folded;  /* into its caller, at the line of the call */
    bool is_wrapped; /* its caller is only a shell around it, and lends it its name */
    uint32_t function;
    struct source_place call_site;
};

struct debug_info {
    uint32_t object;
    Dwarf *dwarf, *shared_dwarf;
    struct elf_file shared_file;
    const struct symbol_table *symbols;
    struct units units;
    VEC(struct instance) instances;
    VEC(struct spans) bodies; /* for each function met so far, from addresses to `instances` */
    struct map body_of_die, function_of_die;
};

static Dwarf *begin_dwarf(struct elf_file *file)
{
    return sections_expand(file) ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
}

/* Returns NULL, or the name of the dwz file that is needed and cannot be read. */
static const char *attach_shared(struct debug_info *info, struct elf_file *file,
                                 bool use_debuginfod)
{
    const char *name;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id);

    if (size <= 0)
        return NULL;
    if (debug_file_find_shared(file, name, elf_file_hex(file, id, (size_t)size), use_debuginfod,
                               &info->shared_file))
        info->shared_dwarf = begin_dwarf(&info->shared_file);
    if (!info->shared_dwarf)
        return name;
    dwarf_setalt(info->dwarf, info->shared_dwarf);
    return NULL;
}

struct debug_info *debug_info_open(struct catalog *catalog, uint32_t object, struct elf_file *file,
                                   const struct symbol_table *symbols, bool use_debuginfod)
{
    struct debug_info *info = alloc_array(1, sizeof *info);
    const char *name = catalog->profile->objects.items[object].name, *missing;

    *info = (struct debug_info){.object = object, .symbols = symbols, .dwarf = begin_dwarf(file)};
    if (!info->dwarf) {
        profile_add_note(catalog->profile, "debug_info_unreadable",
                         "The debug information in %s is damaged, so %s has no lines.", file->path,
                         name);
    } else if ((missing = attach_shared(info, file, use_debuginfod))) {
        profile_add_note(catalog->profile, "debug_info_incomplete",
                         "%s has no lines: its debug information needs %s, which is missing or "
                         "from another build.",
                         name, missing);
    } else {
        sections_banish_discarded_lines(file);
        units_read(&info->units, info->dwarf, file, catalog);
        return info;
    }
    debug_info_close(info);
    return NULL;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    if (info->units.missing_half) {
        struct profile *profile = info->units.catalog->profile;
        profile_add_note(
            profile, "debug_info_incomplete",
            "Inlined calls in %s are charged to their callers: the split debug file "
            "%s is missing, from another build, or packed in a way that elfutils cannot read.",
            profile->objects.items[info->object].name, info->units.missing_half);
    }
    units_free(&info->units);
    VEC_FREE(&info->instances);
    VEC_EACH(body, &info->bodies)
        spans_free(body);
    VEC_FREE(&info->bodies);
    map_free(&info->body_of_die);
    map_free(&info->function_of_die);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_file_close(&info->shared_file);
    free(info);
}

static void add_instance(struct debug_info *info, struct spans *body, Dwarf_Die *die,
                         uint32_t caller, int depth);

static void add_inlined_calls(struct debug_info *info, struct spans *body, Dwarf_Die *die,
                              uint32_t caller, int depth)
{
    Dwarf_Die child;

    if (depth > DIE_DEPTH_LIMIT)
        return;
    for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine)
            add_instance(info, body, &child, caller, depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block)
            add_inlined_calls(info, body, &child, caller, depth + 1);
    }
}

static void add_instance(struct debug_info *info, struct spans *body, Dwarf_Die *die,
                         uint32_t caller, int depth)
{
    uint32_t instance = (uint32_t)info->instances.count;

    VEC_PUSH(&info->instances, (struct instance){.die = *die, .caller = caller});
    units_add_ranges(&info->units, die, instance, body);
    add_inlined_calls(info, body, die, instance, depth);
}

static const struct spans *body_of(struct debug_info *info, Dwarf_Die *function)
{
    uint32_t fresh = (uint32_t)info->bodies.count;
    uint32_t index = map_intern(&info->body_of_die, (uintptr_t)function->addr, fresh);

    if (index == fresh) {
        struct spans body = {0};
        add_instance(info, &body, function, NONE, 0);
        spans_finish(&body);
        VEC_PUSH(&info->bodies, body);
    }
    return &info->bodies.items[index];
}

static bool is_cxx(struct debug_info *info, Dwarf_Die *origin, struct unit *user)
{
    int language = dwarf_srclang(&units_holding(&info->units, origin)->entries);

    if (language < 0) /* the units that dwz shares out state none */
        language = dwarf_srclang(&user->entries);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* `opening` is the function's place if its entry states none. */
static uint32_t function_of(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                            struct source_place opening)
{
    Dwarf_Die origin = *die;

    for (int i = 0; i < DIE_DEPTH_LIMIT && die_follow(&origin, DW_AT_abstract_origin, &origin);)
        i++;
    uint32_t function = map_find(&info->function_of_die, (uintptr_t)origin.addr);
    if (function != NONE)
        return function;

    struct arena scratch = {0};
    struct die_description found = {.place = opening};
    if (die_describe(&info->units, &scratch, &origin, is_cxx(info, &origin, unit), &found)) {
        function = catalog_function(
            info->units.catalog, found.identity,
            &(struct function){found.names.name, found.names.full_name, found.names.symbol_name,
                               info->object, found.place.file, found.place.line, FUNCTION_NAMED});
        map_set(&info->function_of_die, (uintptr_t)origin.addr, function);
    }
    arena_free(&scratch);
    return function;
}

/* The symbol table knows what DWARF may not: the mangled name of a static function, and the
 * public alias of a function that is defined under an internal name. */
static void adopt_symbol(struct debug_info *info, uint32_t index, const struct elf_symbol *symbol)
{
    struct profile *profile = info->units.catalog->profile;
    struct function *function = &profile->functions.items[index];
    int obscurity = name_obscurity(function->name);
    bool is_public_alias = !name_is_mangled(symbol->name) &&
                           strcmp(function->name, function->full_name) == 0 && obscurity > 0 &&
                           name_obscurity(symbol->name) <= obscurity;

    if (!is_public_alias && name_is_mangled(function->symbol_name))
        return;
    struct names names = names_of_symbol(&profile->text, symbol->name, function->line);
    function->symbol_name = names.symbol_name;
    if (is_public_alias)
        function->name = function->full_name = names.name;
}

static uint32_t holder_function(struct debug_info *info, struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Addr base, entry = 0, end;

    dwarf_ranges(die, 0, &base, &entry, &end);
    const struct elf_symbol *symbol = symbol_table_find(info->symbols, entry);
    /* With line tables only, an entry has a bare name, and the symbol says more. */
    if (symbol && !die_linkage_name(die) && !dwarf_hasattr_integrate(die, DW_AT_decl_line) &&
        !die_flag(die, DW_AT_artificial))
        return NONE;
    uint32_t function = function_of(info, unit, die, units_opening_line(&info->units, unit, entry));
    if (function != NONE && symbol && symbol->address == entry)
        adopt_symbol(info, function, symbol);
    return function;
}

static bool is_openmp_body(Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_name);

    return name && name_is_openmp_body(name);
}

/* With LTO, GCC does not record that these are artificial: the vector intrinsics, and the wrappers
 * of _FORTIFY_SOURCE. */
static bool is_system_wrapper(struct debug_info *info, Dwarf_Die *die)
{
    static const char *const headers[] = {"*/include/*intrin.h", "/usr/include/*bits/*_fortified.h",
                                          "/usr/include/*bits/*2.h"};
    uint32_t file = units_definition(&info->units, die).file;

    for (size_t i = 0; file != NONE && i < COUNT_OF(headers); i++)
        if (fnmatch(headers[i], info->units.catalog->profile->files.items[file].path, 0) == 0)
            return true;
    return false;
}

static const struct instance *known_instance(struct debug_info *info, struct unit *unit,
                                             uint32_t index)
{
    struct instance *instance = &info->instances.items[index];

    if (instance->is_known)
        return instance;
    instance->is_known = true;
    if (instance->caller == NONE) {
        instance->function = holder_function(info, unit, &instance->die);
        return instance;
    }
    instance->call_site = units_call_site(&info->units, &instance->die);
    instance->function = NONE;
    /* Clang makes two functions of each OpenMP region, and inlines one into the other. */
    instance->is_wrapped = is_openmp_body(&instance->die) &&
                           is_openmp_body(&info->instances.items[instance->caller].die);
    if (!instance->is_wrapped && !die_is_artificial(&instance->die) &&
        !is_system_wrapper(info, &instance->die))
        instance->function =
            function_of(info, unit, &instance->die, (struct source_place){NONE, 0});
    instance->is_folded = instance->function == NONE;
    return instance;
}

/* A function that was split and then joined again seems to call itself from its first line. */
static bool is_rejoined_part(const struct debug_info *info, const struct frame_chain *chain,
                             struct frame outer)
{
    if (!chain->frames.count || outer.function == NONE ||
        VEC_LAST(&chain->frames)->function != outer.function)
        return false;
    return !outer.line ||
           outer.line == info->units.catalog->profile->functions.items[outer.function].line;
}

/* The innermost instance at an address, or NONE. */
static uint32_t instance_at(struct debug_info *info, struct unit *unit, uint64_t address,
                            struct span *same)
{
    const struct span *span = spans_find(&unit->functions, address);

    spans_narrow(&unit->functions, address, same);
    if (!span)
        return NONE;
    const struct spans *body = body_of(info, &unit->scopes.items[span->value].die);
    spans_narrow(body, address, same);
    span = spans_find(body, address);
    return span ? span->value : NONE;
}

void debug_info_frames(struct debug_info *info, uint64_t address, struct frame_chain *chain)
{
    struct unit *unit = units_at(&info->units, address);
    struct span same = {.high = chain->until};
    struct source_place place = {NONE, 0};
    uint32_t index = NONE;

    spans_narrow(&info->units.by_address, address, &same);
    if (unit) {
        index = instance_at(info, unit, address, &same);
        place = units_line(&info->units, unit, address, &same.high);
    }
    chain->until = same.high;
    if (index == NONE)
        VEC_PUSH(&chain->frames, (struct frame){NONE, place.file, place.line});
    while (index != NONE) {
        const struct instance *instance = known_instance(info, unit, index);
        struct frame frame = {instance->function, place.file, place.line};
        if (!instance->is_folded && !is_rejoined_part(info, chain, frame))
            VEC_PUSH(&chain->frames, frame);
        if (!instance->is_wrapped)
            place = instance->call_site;
        index = instance->caller;
    }
}

struct frame debug_info_opening(struct debug_info *info, uint64_t address)
{
    struct unit *unit = units_at(&info->units, address);
    struct source_place place = {NONE, 0};

    if (unit)
        place = units_opening_line(&info->units, unit, address);
    return (struct frame){NONE, place.file, place.line};
}
