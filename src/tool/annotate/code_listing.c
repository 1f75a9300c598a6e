#include "tool/annotate/code_listing.h"

#include "common/base/alloc.h"

struct decoded {
    VEC(struct instruction) instructions;
};

static struct decoded decode(const struct code *code)
{
    struct decoded decoded = {0};
    struct instruction instruction;

    for (size_t at = 0; at < code->size; at += instruction.size) {
        isa_decode(code->bytes + at, code->size - at, code->address + at, &instruction);
        VEC_PUSH(&decoded.instructions, instruction);
    }
    return decoded;
}

static int compare_to_instruction(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct instruction *instruction = item;

    return address < instruction->address ? -1
                                          : address - instruction->address >= instruction->size;
}

/* The index of the instruction that covers the address, or NONE. */
static uint32_t instruction_at(const struct decoded *decoded, uint64_t address)
{
    const struct instruction *found =
        decoded->instructions.count
            ? bsearch(&address, decoded->instructions.items, decoded->instructions.count,
                      sizeof *found, compare_to_instruction)
            : NULL;

    return found ? (uint32_t)(found - decoded->instructions.items) : NONE;
}

static uint32_t object_of(const struct profile *profile, const struct code *code)
{
    return profile->functions.items[code->function].object;
}

/* The first stretch that covers the address, or NONE. */
static uint32_t code_at(const struct profile *profile, uint32_t object, uint64_t address)
{
    for (uint32_t i = 0; i < profile->code.count; i++) {
        const struct code *code = &profile->code.items[i];
        if (address - code->address < code->size && object_of(profile, code) == object)
            return i;
    }
    return NONE;
}

static bool is_wanted(const struct profile *profile, const struct location *location,
                      const bool *wanted)
{
    for (uint32_t k = 0; k < location->frame_count; k++) {
        if (wanted[profile->frames.items[location->first_frame + k].function])
            return true;
    }
    return false;
}

uint64_t *instruction_starts(const struct profile *profile, const bool *wanted)
{
    uint64_t *starts = alloc_array(profile->locations.count, sizeof *starts);
    struct decoded *decoded = alloc_array(profile->code.count, sizeof *decoded);

    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        uint32_t code = is_wanted(profile, location, wanted)
                            ? code_at(profile, location->object, location->address)
                            : NONE;
        starts[i] = location->address;
        if (code == NONE)
            continue;
        if (decoded[code].instructions.count == 0)
            decoded[code] = decode(&profile->code.items[code]);
        starts[i] =
            decoded[code].instructions.items[instruction_at(&decoded[code], starts[i])].address;
    }
    for (size_t i = 0; i < profile->code.count; i++)
        VEC_FREE(&decoded[i].instructions);
    free(decoded);
    return starts;
}

static void describe(struct annotation *annotation, const struct map *labels,
                     struct listing_row *row)
{
    const struct profile *profile = annotation->selection->profile;
    uint32_t label = map_find(labels, row->instruction.target);
    char text[ISA_TEXT_SIZE];

    isa_format(&row->instruction, annotation->syntax, text);
    row->text = arena_string(&annotation->text, text);
    row->source = source_line(&annotation->source, row->frame.file, row->frame.line);
    if (row->instruction.reference != ISA_REFERS_TO_NOTHING && label != NONE)
        row->target_name = profile->code_labels.items[label].name;
}

/* A row for each instruction, not yet described. */
static struct listing_part whole_stretch(const struct profile *profile,
                                         const struct listing *listing, uint32_t index)
{
    const struct code *code = &profile->code.items[index];
    uint32_t object = object_of(profile, code), line = 0;
    struct listing_part part = {.file = NONE, .holder = code->function};
    struct frame frame = {code->function, NONE, 0};
    struct decoded decoded = decode(code);

    VEC_EACH(instruction, &decoded.instructions) {
        const struct site_cost *cost = sites_find(listing->cost, object, instruction->address);
        while (line < code->line_count &&
               profile->code_lines.items[code->first_line + line].address <= instruction->address)
            frame = profile->code_lines.items[code->first_line + line++].frame;
        if (cost && code_at(profile, object, instruction->address) != index)
            cost = NULL;
        VEC_PUSH(&part.rows,
                 (struct listing_row){.frame = frame, .cost = cost, .instruction = *instruction});
    }
    VEC_EACH(instruction, &decoded.instructions) {
        uint32_t target = instruction_at(&decoded, instruction->target);
        if (instruction->reference == ISA_REFERS_TO_CODE && target < part.rows.count)
            part.rows.items[target].is_jump_target = true;
    }
    VEC_FREE(&decoded.instructions);
    return part;
}

/* In another function's code, keeps from the first to the last instruction that is this one's. */
static void add_stretch(struct annotation *annotation, struct listing *listing, uint32_t index)
{
    const struct profile *profile = annotation->selection->profile;
    uint32_t object = object_of(profile, &profile->code.items[index]);
    struct listing_part part = whole_stretch(profile, listing, index);
    struct map labels = {0};
    size_t kept = 0, end = 0;

    for (uint32_t i = 0; i < profile->code_labels.count; i++) {
        if (profile->code_labels.items[i].object == object)
            map_set(&labels, profile->code_labels.items[i].address, i);
    }
    VEC_EACH(row, &part.rows) {
        bool is_its = part.holder == listing->function || row->cost ||
                      row->frame.function == listing->function;
        if (is_its || kept)
            part.rows.items[kept++] = *row;
        end = is_its ? kept : end;
    }
    part.rows.count = end;
    VEC_EACH(row, &part.rows)
        describe(annotation, &labels, row);
    map_free(&labels);
    VEC_PUSH(&listing->parts, part);
}

void code_listing_fill(struct annotation *annotation, struct listing *listing)
{
    const struct profile *profile = annotation->selection->profile;
    bool *is_sampled = alloc_array(profile->code.count, sizeof *is_sampled);
    struct listing_part unstored = {.file = NONE, .holder = NONE};

    for (size_t i = 0; i < listing->cost->site_count; i++) {
        const struct site_cost *cost = &listing->cost->sites[i];
        uint32_t code = code_at(profile, cost->site.unit, cost->site.position);
        if (code != NONE)
            is_sampled[code] = true;
        else
            VEC_PUSH(&unstored.rows, (struct listing_row){
                                         .frame = {listing->function, NONE, 0},
                                         .cost = cost,
                                         .instruction.address = cost->site.position,
                                     });
    }
    for (uint32_t i = 0; i < profile->code.count; i++) {
        if (profile->code.items[i].function == listing->function)
            add_stretch(annotation, listing, i);
    }
    for (uint32_t i = 0; i < profile->code.count; i++) {
        if (profile->code.items[i].function != listing->function && is_sampled[i])
            add_stretch(annotation, listing, i);
    }
    if (unstored.rows.count)
        VEC_PUSH(&listing->parts, unstored);
    free(is_sampled);
}
