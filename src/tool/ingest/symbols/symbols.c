#include "tool/ingest/symbols/symbols.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/debug_file.h"
#include "tool/ingest/symbols/hot.h"
#include "tool/ingest/symbols/names.h"
#include "tool/result/sharing.h"

#include <inttypes.h>

/* A package's compressed debug information is read if the object itself ran for this long for each
 * byte of it: several times what the reading costs. Its lines say nothing of time in the kernel or
 * of spinning. */
#define NS_PER_EXPANDED_BYTE 25

enum { LOCATIONS_PER_PROGRESS = 1024 };

struct location_list {
    VEC(uint32_t) indexes;
};

struct resolver {
    struct catalog catalog;
    struct hot_store hot;
    const struct symbols_options *options;
    struct frame_chain chain;
    size_t done, total; /* in locations */
};

static void report_progress(const struct resolver *resolver)
{
    const struct symbols_options *options = resolver->options;

    if (options->progress)
        options->progress(options->context, resolver->done, resolver->total);
}

static uint64_t expansion_limit(const struct hot_store *hot, const struct location_list *list)
{
    double user = 0;

    VEC_EACH(index, &list->indexes)
        user += hot->locations[*index].user;
    return (uint64_t)(user / NS_PER_EXPANDED_BYTE);
}

static void give_frames(struct resolver *resolver, struct module *module, struct location *location)
{
    struct profile *profile = resolver->catalog.profile;

    module_frames(module, location->address, &resolver->chain);
    location->first_frame = (uint32_t)profile->frames.count;
    location->frame_count = (uint32_t)resolver->chain.frames.count;
    VEC_EACH(frame, &resolver->chain.frames)
        VEC_PUSH(&profile->frames, *frame);
    if (++resolver->done % LOCATIONS_PER_PROGRESS == 0)
        report_progress(resolver);
}

static void name_variables(const struct resolver *resolver, const struct module *module)
{
    struct arena *text = &resolver->catalog.profile->text;
    struct symbol_table table = {0};
    bool is_read = false;

    for (size_t i = 0; i < resolver->options->variable_count; i++) {
        struct variable *variable = &resolver->options->variables[i];
        if (variable->object != module->object)
            continue;
        if (!is_read)
            symbol_table_read_variables(&table, &module->file, &module->debug_file);
        is_read = true;
        const struct elf_symbol *symbol = symbol_table_find(&table, variable->address);
        if (!symbol)
            continue;
        const char *name = names_of_symbol(text, symbol->name, 0).name;
        uint64_t offset = variable->address - symbol->address;
        variable->name = offset ? arena_format(text, "%s+0x%" PRIx64, name, offset) : name;
    }
    symbol_table_free(&table);
}

static void resolve_object(struct resolver *resolver, uint32_t object,
                           const struct object_origin *origin, const struct location_list *list)
{
    struct profile *profile = resolver->catalog.profile;
    struct module module = {.catalog = &resolver->catalog, .object = object};
    struct module_options options = {
        resolver->options->use_debuginfod,
        resolver->options->is_part ? 0 : expansion_limit(&resolver->hot, list)};

    report_progress(resolver);
    if (profile->objects.items[object].state != OBJECT_NO_FILE)
        module_open(&module, &resolver->catalog, object, origin, &options);
    VEC_EACH(index, &list->indexes)
        give_frames(resolver, &module, &profile->locations.items[*index]);
    if (resolver->options->store_source && module.file.elf)
        hot_store_module(&resolver->hot, &module, list->indexes.items, list->indexes.count);
    name_variables(resolver, &module);
    module_close(&module);
}

void symbols_resolve(struct profile *profile, const struct object_origin *origins,
                     const struct symbols_options *options)
{
    struct resolver resolver = {.catalog.profile = profile, .options = options};
    struct location_list *lists = alloc_array(profile->objects.count, sizeof *lists);
    const char *obstacle = options->use_debuginfod ? debug_file_download_obstacle() : NULL;

    if (obstacle)
        profile_add_note(profile, "debuginfod_unavailable",
                         "No debug information was downloaded: %s.", obstacle);
    hot_store_init(&resolver.hot, profile);
    resolver.hot.kept_sources = options->kept_sources;
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        if (profile->locations.items[i].frame_count)
            continue;
        VEC_PUSH(&lists[profile->locations.items[i].object].indexes, i);
        resolver.total++;
    }
    for (uint32_t i = 0; i < profile->objects.count; i++) {
        resolve_object(&resolver, i, &origins[i], &lists[i]);
        VEC_FREE(&lists[i].indexes);
    }
    report_progress(&resolver);
    sharing_trim_source(profile);
    free(lists);
    VEC_FREE(&resolver.chain.frames);
    hot_store_free(&resolver.hot);
    catalog_free(&resolver.catalog);
}
