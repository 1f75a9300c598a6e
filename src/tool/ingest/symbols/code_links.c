#include "tool/ingest/symbols/code_links.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/references.h"

#include <string.h>

struct reader {
    struct module *module;
    const struct code *code;
    VEC(struct jump_table) tables;
    struct map is_table; /* by address */
    bool *starts_step;   /* by offset in the code */
};

bool names_cold_part(const char *label)
{
    return label && strstr(label, ".cold");
}

static void note_table(const struct jump_table *table, void *context)
{
    struct reader *reader = context;

    VEC_PUSH(&reader->tables, *table);
    map_set(&reader->is_table, table->address, 0);
}

static void add_link(struct reader *reader, uint64_t from, uint64_t to)
{
    VEC_PUSH(&reader->module->catalog->profile->code_links,
             (struct code_link){reader->code->function, from, to});
}

static uint64_t read_entry(const struct jump_table *table, const uint8_t *bytes)
{
    uint64_t address;
    int32_t distance;

    if (!table->is_relative) {
        memcpy(&address, bytes, sizeof address);
        return address;
    }
    memcpy(&distance, bytes, sizeof distance);
    return table->address + (uint64_t)distance;
}

/* A stripped file does not tell whose cold part a target is in. Past the end of a table of
 * distances, though, any number would pass for one. */
static bool may_be_entry(const struct reader *reader, const struct jump_table *table,
                         uint64_t target)
{
    return (table->entries || !table->is_relative) &&
           spans_find(&reader->module->file.code, target);
}

/* A table ends at its bound, at the next table, or at an entry that is no instruction of the
 * function. Clang points the entries that cannot happen at the function's end. */
static uint32_t store_targets(struct reader *reader, const struct jump_table *table)
{
    size_t available, width = table->is_relative ? sizeof(int32_t) : sizeof(uint64_t);
    const uint8_t *bytes = elf_file_bytes(&reader->module->file, table->address, &available);
    struct map targets = {0};
    uint32_t count = 0;

    for (size_t i = 0; bytes && i < available / width; i++) {
        uint64_t target = read_entry(table, bytes + i * width);
        uint64_t offset = target - reader->code->address;

        if (i && (i == table->entries ||
                  map_find(&reader->is_table, table->address + i * width) != NONE))
            break;
        bool is_inside = offset < reader->code->size;

        if (is_inside && (!offset || !reader->starts_step[offset]))
            break;
        if (!is_inside && !names_cold_part(module_target_name(reader->module, target))) {
            if (offset == reader->code->size || may_be_entry(reader, table, target))
                continue;
            break;
        }
        if (map_intern(&targets, target, count) == count) {
            add_link(reader, table->address, target);
            count++;
        }
    }
    map_free(&targets);
    return count;
}

static void store_tables(struct module *module, const struct code *code,
                         const struct decoded_code *decoded)
{
    struct reader reader = {.module = module, .code = code};
    struct map target_counts = {0};

    isa_find_jump_tables(decoded->steps.items, decoded->steps.count, note_table, &reader);
    if (!reader.tables.count)
        return;
    reader.starts_step = alloc_array(code->size, sizeof(bool));
    VEC_EACH(step, &decoded->steps)
        reader.starts_step[step->address - code->address] = true;
    VEC_EACH(table, &reader.tables) {
        if (map_find(&target_counts, table->address) == NONE)
            map_set(&target_counts, table->address, store_targets(&reader, table));
        if (map_find(&target_counts, table->address))
            add_link(&reader, table->jump, table->address);
    }
    map_free(&target_counts);
    map_free(&reader.is_table);
    free(reader.starts_step);
    VEC_FREE(&reader.tables);
}

/* True of a function that has no way out but its calls. */
static bool never_returns(struct module *module, uint64_t address)
{
    if (!spans_find(&module->file.code, address))
        return false;
    struct span extent = module_extent(module, address);
    struct reference_scan scan = references_in(&module->file, address, extent.high - address);
    struct stretch stretch = {address, scan.bytes, scan.size};
    enum flow last = FLOW_NEXT;

    for (size_t at = 0; at < stretch.size;) {
        struct step step = isa_step(&stretch, at);
        bool jumps = step.flow == FLOW_BRANCH || step.flow == FLOW_JUMP;

        if (step.flow == FLOW_RETURN || step.flow == FLOW_INDIRECT ||
            (jumps && step.target - address >= stretch.size))
            return false;
        last = step.flow == FLOW_PADDING ? last : step.flow;
        at += step.size;
    }
    return last != FLOW_NEXT && last != FLOW_BRANCH;
}

static void store_dead_ends(struct module *module, const struct code *code,
                            struct decoded_code *decoded)
{
    VEC_EACH(step, &decoded->steps) {
        if (step->flow != FLOW_CALL || !step->target)
            continue;
        if (map_find(&decoded->dead_ends, step->target) == NONE)
            map_set(&decoded->dead_ends, step->target, never_returns(module, step->target));
        if (map_find(&decoded->dead_ends, step->target))
            VEC_PUSH(&module->catalog->profile->code_links,
                     (struct code_link){code->function, step->address, 0});
    }
}

void code_decode(struct decoded_code *decoded, const struct code *code)
{
    struct stretch stretch = {code->address, code->bytes, code->size};

    decoded->steps.count = 0;
    for (size_t at = 0; at < stretch.size; at += VEC_LAST(&decoded->steps)->size)
        VEC_PUSH(&decoded->steps, isa_step(&stretch, at));
}

void code_links_store(struct module *module, const struct code *code, struct decoded_code *decoded)
{
    store_tables(module, code, decoded);
    store_dead_ends(module, code, decoded);
}
