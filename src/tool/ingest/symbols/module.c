#include "tool/ingest/symbols/module.h"

#include "tool/ingest/symbols/debug_file.h"
#include "tool/ingest/symbols/names.h"
#include "tool/ingest/symbols/references.h"
#include "tool/ingest/symbols/sections.h"
#include "tool/ingest/symbols/unwind_entries.h"

#include <inttypes.h>
#include <string.h>

/* A stretch of code as it is known without DWARF. It has a symbol, an import or neither. */
struct piece {
    struct span extent;
    const struct elf_symbol *symbol;
    const char *import; /* what a PLT stub leads to */
};

static bool is_what_ran(const struct elf_file *file, const struct object *object,
                        const struct object_origin *origin)
{
    if (origin->image)
        return true;
    if (*object->build_id)
        return strcmp(object->build_id, file->build_id) == 0;
    return (!origin->file_size || origin->file_size == file->size) &&
           (!origin->file_mtime_ns || origin->file_mtime_ns == file->mtime_ns);
}

/* The one at the path is cheaper to read than a copy, unless it was replaced or stripped. */
static const char *open_best_file(struct elf_file *file, const struct object *object,
                                  const struct object_origin *origin)
{
    const char *failure = elf_file_open(file, object->path);

    if (!origin->kept ||
        (!failure && is_what_ran(file, object, origin) && file->size >= origin->kept->size))
        return failure;
    elf_file_close(file);
    return elf_file_adopt(file, kept_file_open(origin->kept), object->path);
}

static bool open_file(struct module *module, struct object *object,
                      const struct object_origin *origin)
{
    struct profile *profile = module->catalog->profile;
    const char *failure =
        origin->image ? elf_file_open_image(&module->file, origin->image, origin->image_size)
                      : open_best_file(&module->file, object, origin);

    if (failure) {
        object->state = OBJECT_MISSING;
        profile_add_note(profile, "object_missing",
                         "%s cannot be read (%s), so its code is shown by address.", object->path,
                         failure);
    } else if (!is_what_ran(&module->file, object, origin)) {
        object->state = OBJECT_CHANGED;
        profile_add_note(profile, "object_changed",
                         "%s has changed since it ran (its %s differs), so its code is shown by "
                         "address.",
                         object->path, *object->build_id ? "build id" : "size or time");
        elf_file_close(&module->file);
    }
    return module->file.elf != NULL;
}

/* The file whose DWARF should be read, or NULL. */
static struct elf_file *find_dwarf(struct module *module, const struct object *object,
                                   const struct module_options *options)
{
    struct elf_file *separate = &module->debug_file;

    if (debug_file_has_dwarf(&module->file))
        return &module->file;
    if (debug_file_find(&module->file, options->use_debuginfod, separate) == DEBUG_FILE_STALE)
        profile_add_note(module->catalog->profile, "debug_file_stale",
                         "The separate debug file of %s is from another build, so it was not used.",
                         object->path);
    if (!separate->elf || !debug_file_has_dwarf(separate))
        return NULL;
    bool is_packaged =
        strncmp(separate->path, SYSTEM_DEBUG_FOLDER "/", strlen(SYSTEM_DEBUG_FOLDER "/")) == 0;
    return is_packaged && sections_expanded_size(separate) > options->expansion_limit ? NULL
                                                                                      : separate;
}

void module_open(struct module *module, struct catalog *catalog, uint32_t index,
                 const struct object_origin *origin, const struct module_options *options)
{
    struct object *object = &catalog->profile->objects.items[index];

    *module = (struct module){.catalog = catalog, .object = index};
    if (!open_file(module, object, origin))
        return;
    struct elf_file *dwarf = find_dwarf(module, object, options);
    symbol_table_read(&module->symbols, &module->file, &module->debug_file);
    if (dwarf)
        module->debug_info =
            debug_info_open(catalog, index, dwarf, &module->symbols, options->use_debuginfod);
    object->state = module->debug_info        ? OBJECT_DEBUG_INFO
                    : module->symbols.is_full ? OBJECT_SYMBOLS
                                              : OBJECT_STRIPPED;
}

void module_close(struct module *module)
{
    debug_info_close(module->debug_info);
    symbol_table_free(&module->symbols);
    map_free(&module->function_of_piece);
    spans_free(&module->unwind_entries);
    linkage_free(&module->linkage);
    elf_file_close(&module->debug_file);
    elf_file_close(&module->file);
}

static const struct spans *unwind_entries(struct module *module)
{
    if (!module->has_unwind_entries)
        unwind_entries_read(&module->file, &module->unwind_entries);
    module->has_unwind_entries = true;
    return &module->unwind_entries;
}

static const struct linkage *linkage(struct module *module)
{
    if (!module->has_linkage)
        linkage_read(&module->linkage, &module->file, &module->symbols);
    module->has_linkage = true;
    return &module->linkage;
}

/* The vDSO is stripped, and some of its exports only jump to the code that does the work. */
static const struct elf_symbol *vdso_export_of(const struct module *module, uint64_t address)
{
    const struct elf_symbol *found = NULL;
    struct instruction jump;

    VEC_EACH(symbol, &module->symbols.symbols) {
        struct reference_scan scan = references_in(&module->file, symbol->address, symbol->size);
        if (!references_next(&scan, &jump) || scan.size || jump.target != address)
            continue;
        if (found)
            return NULL;
        found = symbol;
    }
    return found;
}

/* Code that no symbol's size covers: an unwind entry, or the gap between two known things. */
static struct piece unsized_piece(struct module *module, uint64_t address)
{
    struct piece piece = {.extent.high = UINT64_MAX};
    uint64_t next;

    spans_narrow(&module->file.code, address, &piece.extent);
    spans_narrow(&module->symbols.extents, address, &piece.extent);
    spans_narrow(&linkage(module)->stubs, address, &piece.extent);
    spans_narrow(unwind_entries(module), address, &piece.extent);
    const struct span *entry = spans_find(unwind_entries(module), address);
    const struct elf_symbol *label = symbol_table_before(&module->symbols, address, &next);
    if (next < piece.extent.high)
        piece.extent.high = next;
    /* Assembly often gives no size. In a stripped file, though, others may follow unseen. */
    if (label && !label->size && label->address >= piece.extent.low &&
        (entry || module->symbols.is_full)) {
        piece.symbol = label;
        piece.extent.low = label->address;
    } else if (entry && module->file.fd < 0) {
        piece.symbol = vdso_export_of(module, entry->low);
    }
    return piece;
}

static struct piece piece_at(struct module *module, uint64_t address)
{
    const struct span *span = spans_find(&module->symbols.extents, address);

    if (span)
        return (struct piece){*span, .symbol = &module->symbols.symbols.items[span->value]};
    if (!spans_find(&module->file.code, address))
        return (struct piece){.extent = {address, address + 1, 0}};
    span = spans_find(&linkage(module)->stubs, address);
    if (span)
        return (struct piece){*span, .import = module->linkage.names.items[span->value]};
    return unsized_piece(module, address);
}

static struct names stub_names(struct arena *arena, const char *import)
{
    struct names names = names_of_symbol(arena, import, 0);

    return (struct names){arena_format(arena, "%s@plt", names.name),
                          arena_format(arena, "%s@plt", names.full_name),
                          arena_format(arena, "%s@plt", names.symbol_name)};
}

static uint32_t add_function(struct module *module, const struct piece *piece)
{
    if (!piece->symbol && !piece->import)
        return catalog_unnamed(module->catalog, module->object, piece->extent.low);

    struct arena scratch = {0};
    struct frame place = {NONE, NONE, 0};
    uint32_t scope = SCOPE_GLOBAL;
    if (piece->symbol) {
        scope = symbol_table_source_scope(&module->symbols, piece->symbol);
        if (module->debug_info)
            place = debug_info_opening(module->debug_info, piece->symbol->address);
    }
    struct names names = piece->symbol ? names_of_symbol(&scratch, piece->symbol->name, 0)
                                       : stub_names(&scratch, piece->import);
    /* A constructor's variants share a full name; statics that LTO renamed differ in a suffix. */
    const char *suffix = strchr(names.symbol_name, '.');
    uint32_t function = catalog_function(
        module->catalog,
        arena_format(&scratch, "symbol %u %s %s", scope, names.full_name, suffix ? suffix : ""),
        &(struct function){names.name, names.full_name, names.symbol_name, module->object,
                           place.file, place.line, FUNCTION_NAMED});
    arena_free(&scratch);
    return function;
}

void module_frames(struct module *module, uint64_t address, struct frame_chain *chain)
{
    chain->frames.count = 0;
    chain->until = UINT64_MAX;
    if (module->debug_info)
        debug_info_frames(module->debug_info, address, chain);
    else
        VEC_PUSH(&chain->frames, (struct frame){NONE, NONE, 0});

    struct frame *holder = VEC_LAST(&chain->frames);
    if (holder->function != NONE)
        return;
    struct piece piece = piece_at(module, address);
    if (piece.extent.high < chain->until)
        chain->until = piece.extent.high;
    holder->function = map_find(&module->function_of_piece, piece.extent.low);
    if (holder->function == NONE) {
        holder->function = add_function(module, &piece);
        map_set(&module->function_of_piece, piece.extent.low, holder->function);
    }
}

struct span module_extent(struct module *module, uint64_t address)
{
    return piece_at(module, address).extent;
}

/* Without DWARF, so that a label never costs the reading of another unit. */
const char *module_target_name(struct module *module, uint64_t target)
{
    struct profile *profile = module->catalog->profile;

    if (!spans_find(&module->file.code, target)) {
        uint32_t slot = map_find(&linkage(module)->slots, target);
        return slot == NONE
                   ? NULL
                   : names_of_symbol(&profile->text, module->linkage.names.items[slot], 0).name;
    }
    struct piece piece = piece_at(module, target);
    if (piece.import)
        return stub_names(&profile->text, piece.import).name;
    if (!piece.symbol && target != piece.extent.low)
        return NULL;
    if (!piece.symbol)
        return arena_format(&profile->text, "%s+0x%" PRIx64,
                            profile->objects.items[module->object].name, target);
    const char *name = names_of_symbol(&profile->text, piece.symbol->name, 0).name;
    if (strstr(piece.symbol->name, ".cold"))
        name = arena_format(&profile->text, "%s.cold", name);
    if (target == piece.extent.low)
        return name;
    return arena_format(&profile->text, "%s+0x%" PRIx64, name, target - piece.extent.low);
}
