#include "tool/gprofng/places.h"

#include "common/base/alloc.h"
#include "tool/annotate/code_listing.h"
#include "tool/views/lookup.h"

#include <inttypes.h>
#include <string.h>

const char *function_label(struct sheet *sheet, const struct loaded *loaded, uint32_t function)
{
    const struct function *named = &loaded->profile.functions.items[function];
    const char *forms[] = {named->full_name, named->name, named->symbol_name};
    const char *name = forms[sheet->display->name_form];
    const char *object = loaded->profile.objects.items[named->object].name;

    if (!*name)
        name = named->name;
    return sheet->display->names_objects && *object
               ? arena_format(&sheet->memory, "%s <%s>", name, object)
               : name;
}

static const char *file_name(const struct profile *profile, uint32_t file)
{
    return file == NONE ? "" : path_base(profile->files.items[file].path);
}

static const char *with_line(struct sheet *sheet, const char *name, const struct profile *profile,
                             const struct frame *frame)
{
    if (frame->file == NONE || !frame->line)
        return name;
    return arena_format(&sheet->memory, "%s, line %u in \"%s\"", name, frame->line,
                        file_name(profile, frame->file));
}

const char *address_label(struct sheet *sheet, const struct loaded *loaded, uint32_t location,
                          uint64_t address)
{
    const struct profile *profile = &loaded->profile;
    uint32_t holder = profile_holder(profile, location);
    const char *name = function_label(sheet, loaded, holder);

    /* The entry point is known only of stored code that lies in one piece. */
    if (loaded->code[holder].stretches == 1 && address >= loaded->code[holder].address)
        name = arena_format(&sheet->memory, "%s + 0x%08" PRIX64, name,
                            address - loaded->code[holder].address);
    else if (address)
        name = arena_format(&sheet->memory, "%s @ 0x%08" PRIX64, name, address);
    return with_line(sheet, name, profile,
                     &profile->frames.items[profile->locations.items[location].first_frame]);
}

/* Frees the key. */
static uint32_t row_of_text(struct sheet *sheet, char *key)
{
    uint32_t row = sheet_row(sheet, key, strlen(key));

    free(key);
    return row;
}

static uint32_t place_row(struct sheet *sheet, const struct loaded *loaded, struct frame place)
{
    const struct profile *profile = &loaded->profile;
    const struct function *function = &profile->functions.items[place.function];
    const char *object = profile->objects.items[function->object].name;
    bool is_program =
        profile->processes.count && strcmp(object, profile->processes.items[0].name) == 0;
    uint32_t index = row_of_text(sheet, alloc_format("%s/%s/%s/%u/%s", is_program ? "" : object,
                                                     file_name(profile, function->file),
                                                     file_name(profile, place.file), place.line,
                                                     function->full_name));
    struct sheet_row *row = &sheet->rows.items[index];

    if (!row->loaded) {
        row->loaded = loaded;
        row->function = place.function;
        row->address = loaded->code[place.function].address;
    }
    return index;
}

uint32_t function_row(struct sheet *sheet, const struct loaded *loaded, uint32_t function)
{
    uint32_t row = place_row(sheet, loaded, (struct frame){function, NONE, 0});

    if (!sheet->rows.items[row].name)
        sheet->rows.items[row].name = function_label(sheet, loaded, function);
    return row;
}

/* The context of these two holds each frame's row, or 0 until it is met. */
static uint32_t function_of_frame(struct sheet *sheet, const struct loaded *loaded,
                                  struct placed_frame placed, void *context)
{
    uint32_t *row = (uint32_t *)context + placed.frame;

    if (!*row)
        *row = function_row(sheet, loaded, loaded->profile.frames.items[placed.frame].function);
    return *row;
}

static uint32_t line_of_frame(struct sheet *sheet, const struct loaded *loaded,
                              struct placed_frame placed, void *context)
{
    const struct frame *frame = &loaded->profile.frames.items[placed.frame];
    uint32_t *row = (uint32_t *)context + placed.frame;

    if (*row)
        return *row;
    bool has_line = frame->file != NONE && frame->line;
    const char *name = function_label(sheet, loaded, frame->function);

    *row = place_row(sheet, loaded, has_line ? *frame : (struct frame){frame->function, NONE, 0});
    sheet->rows.items[*row].name =
        has_line ? with_line(sheet, name, &loaded->profile, frame)
                 : arena_format(&sheet->memory, "<Function: %s, instructions without line numbers>",
                                name);
    return *row;
}

static void add_frames(struct sheet *sheet, frame_row *row_of)
{
    VEC_EACH(loaded, &sheet->display->experiments) {
        uint32_t *rows = alloc_array(loaded->profile.frames.count, sizeof *rows);

        sheet_add_stacks(sheet, loaded, row_of, rows);
        free(rows);
    }
}

void sheet_add_functions(struct sheet *sheet)
{
    add_frames(sheet, function_of_frame);
}

void sheet_add_lines(struct sheet *sheet)
{
    add_frames(sheet, line_of_frame);
}

uint32_t instruction_row(struct sheet *sheet, const struct loaded *loaded, uint32_t object,
                         uint64_t address)
{
    const struct object *file = &loaded->profile.objects.items[object];

    return row_of_text(sheet, alloc_format("%" PRIx64 " %s", address,
                                           *file->build_id ? file->build_id : file->path));
}

static uint32_t instruction_of_frame(struct sheet *sheet, const struct loaded *loaded,
                                     struct placed_frame placed, void *context)
{
    const struct profile *profile = &loaded->profile;
    uint32_t location = profile->stacks.items[placed.stack].location;
    uint32_t object = profile->locations.items[location].object;
    uint32_t holder = profile_holder(profile, location);
    uint64_t address = ((const uint64_t *)context)[location];

    if (profile->objects.items[object].state == OBJECT_NO_FILE)
        return function_row(sheet, loaded, holder);
    uint32_t index = instruction_row(sheet, loaded, object, address);
    struct sheet_row *row = &sheet->rows.items[index];

    if (!row->name) {
        row->name = address_label(sheet, loaded, location, address);
        row->loaded = loaded;
        row->function = holder;
        row->address = address;
    }
    return index;
}

void sheet_add_instructions(struct sheet *sheet)
{
    VEC_EACH(loaded, &sheet->display->experiments) {
        size_t count = loaded->profile.functions.count;
        bool *all = memset(alloc_array(count, sizeof *all), true, count);
        uint64_t *starts = instruction_starts(&loaded->profile, all);

        sheet_add_stacks(sheet, loaded, instruction_of_frame, starts);
        free(starts);
        free(all);
    }
}

int function_rows_named(struct display *display, struct sheet *sheet, const char *name,
                        struct row_order *named)
{
    if (strcmp(name, sheet->rows.items[TOTAL_ROW].name) == 0) {
        VEC_PUSH(&named->rows, TOTAL_ROW);
        return 0;
    }
    bool **found = display_find_functions(display, name);
    struct map seen = {0};

    if (!found)
        return -1;
    for (size_t i = 0; i < display->experiments.count; i++) {
        const struct loaded *loaded = &display->experiments.items[i];

        for (uint32_t k = 0; found[i] && k < loaded->profile.functions.count; k++) {
            uint32_t row = found[i][k] ? function_row(sheet, loaded, k) : NONE;
            uint32_t fresh = (uint32_t)named->rows.count;

            if (row != NONE && map_intern(&seen, row, fresh) == fresh)
                VEC_PUSH(&named->rows, row);
        }
    }
    map_free(&seen);
    display_free_functions(display, found);
    return 0;
}
