/* The commands that list source and machine code. Experiments share a listing where they hold the
 * same text or the same build. */
#include "common/base/alloc.h"
#include "tool/annotate/code_listing.h"
#include "tool/gprofng/columns.h"
#include "tool/gprofng/places.h"
#include "tool/views/lookup.h"

#include <inttypes.h>
#include <string.h>

enum { HOT_PERCENT = 75, TAB_WIDTH = 8 };

struct page_line {
    uint32_t row; /* NONE for no figures */
    const char *text;
};

struct page {
    struct sheet sheet;
    VEC(struct page_line) lines;
    VEC(struct source_file) texts; /* numbers the different source files */
    struct map printed;            /* of texts, or of first instructions */
};

static void page_close(struct page *page)
{
    sheet_close(&page->sheet);
    VEC_FREE(&page->lines);
    VEC_FREE(&page->texts);
    map_free(&page->printed);
}

static bool is_new(struct page *page, uint32_t key)
{
    uint32_t fresh = (uint32_t)page->printed.count;

    return map_intern(&page->printed, key, fresh) == fresh;
}

static void add_source_line(struct page *page, uint32_t row, uint32_t number, const char *text)
{
    VEC(char) spaced = {0};

    for (; text && *text; text++) {
        do
            VEC_PUSH(&spaced, (char)(*text == '\t' ? ' ' : *text));
        while (*text == '\t' && spaced.count % TAB_WIDTH);
    }
    VEC_PUSH(&spaced, '\0');
    VEC_PUSH(&page->lines, (struct page_line){row, arena_format(&page->sheet.memory, "%6u. %s",
                                                                number, spaced.items)});
    VEC_FREE(&spaced);
}

static void add_entry(struct page *page, const struct loaded *loaded, uint32_t function)
{
    const char *name = function_label(&page->sheet, loaded, function);

    VEC_PUSH(&page->lines, (struct page_line){NONE, arena_format(&page->sheet.memory,
                                                                 "        <Function: %s>", name)});
}

static uint64_t figure_at(const struct page *page, const struct page_line *line,
                          const struct figure_column *column)
{
    return line->row == NONE ? 0
                             : figure_of(&page->sheet.rows.items[line->row].figures[column->group],
                                         column->metric);
}

static void print_lines(struct page *page)
{
    struct figure_columns columns =
        columns_of(&page->sheet, FORM_LISTING, &page->sheet.display->metrics);
    bool *is_hot = alloc_array(page->lines.count, sizeof *is_hot);

    VEC_EACH(column, &columns.list) {
        uint64_t most = 0;

        VEC_EACH(line, &page->lines)
            if (figure_at(page, line, column) > most)
                most = figure_at(page, line, column);
        for (size_t i = 0; most && i < page->lines.count; i++)
            is_hot[i] |= figure_at(page, &page->lines.items[i], column) * 100 >= most * HOT_PERCENT;
    }
    columns_print_heading(&columns);
    for (size_t i = 0; i < page->lines.count; i++) {
        const struct page_line *line = &page->lines.items[i];

        columns_print_row(&columns, line->row == NONE ? NULL : &page->sheet.rows.items[line->row],
                          is_hot[i] ? '#' : ' ', line->text);
    }
    page->lines.count = 0;
    free(is_hot);
    VEC_FREE(&columns.list);
}

static void print_page(struct page *page, const struct profile *profile, uint32_t file,
                       uint32_t object)
{
    const struct display *display = page->sheet.display;

    display_field(display,
                  "Source file: ", file == NONE ? "(unknown)" : profile->files.items[file].path,
                  "\n");
    display_field(display, "Object file: ", profile->objects.items[object].path, "\n");
    display_field(display, "Load Object: ", profile->objects.items[object].path, "\n\n");
    print_lines(page);
}

/* Each experiment holds of a file only the functions that had costs in it. */
static bool is_same_text(const struct source_file *a, const struct source_file *b)
{
    if (a->content && b->content && a->size == b->size &&
        memcmp(a->content, b->content, a->size) == 0)
        return true;
    return strcmp(a->path, b->path) == 0 && source_texts_agree(a, b);
}

/* For each file, a number that it shares with those of the same text; to be freed. */
static uint32_t *number_texts(struct page *page, const struct profile *profile)
{
    uint32_t *numbers = alloc_array(profile->files.count, sizeof *numbers);

    for (size_t i = 0; i < profile->files.count; i++) {
        const struct source_file *file = &profile->files.items[i];

        while (numbers[i] < page->texts.count &&
               !is_same_text(&page->texts.items[numbers[i]], file))
            numbers[i]++;
        if (numbers[i] == page->texts.count)
            VEC_PUSH(&page->texts, *file);
    }
    return numbers;
}

static uint32_t text_row(struct sheet *sheet, const uint32_t *texts, const struct frame *frame)
{
    if (frame->file == NONE || !frame->line)
        return NONE;
    return sheet_row(sheet, (uint32_t[]){texts[frame->file], frame->line}, 2 * sizeof(uint32_t));
}

static uint32_t text_row_of_frame(struct sheet *sheet, const struct loaded *loaded,
                                  struct placed_frame placed, void *context)
{
    return text_row(sheet, context, &loaded->profile.frames.items[placed.frame]);
}

struct line_numbers {
    VEC(uint32_t) list;
};

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* In order, and some twice: the file's own, and those past its end that code claims. */
static struct line_numbers lines_of(const struct profile *profile, uint32_t file, uint32_t count)
{
    struct line_numbers numbers = {0};

    for (uint32_t line = 0; line < count; line++)
        VEC_PUSH(&numbers.list, line + 1);
    VEC_EACH(frame, &profile->frames)
        if (frame->file == file && frame->line > count)
            VEC_PUSH(&numbers.list, frame->line);
    VEC_EACH(line, &profile->code_lines)
        if (line->frame.file == file && line->frame.line > count)
            VEC_PUSH(&numbers.list, line->frame.line);
    VEC_EACH(function, &profile->functions)
        if (function->file == file && function->line > count)
            VEC_PUSH(&numbers.list, function->line);
    VEC_SORT(&numbers.list, compare_numbers);
    return numbers;
}

static void list_file(struct page *page, const struct loaded *loaded, const struct function *asked,
                      uint32_t text)
{
    const struct profile *profile = &loaded->profile;
    const struct source_file *file = &profile->files.items[asked->file];
    struct source_text source = source_text_open(profile);
    struct line_numbers numbers =
        lines_of(profile, asked->file, source_line_count(&source, asked->file));
    struct map entries = {0};

    if (!file->content || file->newer_than_object)
        display_say(page->sheet.display, "Warning: %s %s", file->path,
                    file->content ? "was edited after the build, so its lines may not match"
                                  : "is not stored in the experiment");
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].file == asked->file)
            map_intern(&entries, profile->functions.items[i].line, i);
    VEC_EACH(number, &numbers.list) {
        if (number > numbers.list.items && number[-1] == *number)
            continue;
        uint32_t line = *number;
        uint32_t key[] = {text, line}, row = bytes_map_find(&page->sheet.by_key, key, sizeof key);
        const char *words = source_line(&source, asked->file, line);

        if (map_find(&entries, line) != NONE)
            add_entry(page, loaded, map_find(&entries, line));
        if (words || row != NONE)
            add_source_line(page, row, line, words);
    }
    print_page(page, profile, asked->file, asked->object);
    VEC_FREE(&numbers.list);
    map_free(&entries);
    source_text_close(&source);
}

static bool is_file_called(const struct profile *profile, uint32_t file, const char *name)
{
    const char *path = profile->files.items[file].path;

    return strcmp(path, name) == 0 || strcmp(path_base(path), name) == 0;
}

int show_source(struct display *display, const char *argument)
{
    struct page page = {.sheet = sheet_open(display)};
    bool **found = display_find_functions(display, argument);

    VEC_EACH(loaded, &display->experiments) {
        uint32_t *texts = number_texts(&page, &loaded->profile);

        sheet_add_stacks(&page.sheet, loaded, text_row_of_frame, texts);
        VEC_EACH(line, &loaded->profile.code_lines)
            text_row(&page.sheet, texts, &line->frame);
        free(texts);
    }
    for (size_t i = 0; i < display->experiments.count; i++) {
        const struct loaded *loaded = &display->experiments.items[i];
        uint32_t *texts = number_texts(&page, &loaded->profile);

        for (size_t k = 0; k < loaded->profile.functions.count; k++) {
            const struct function *function = &loaded->profile.functions.items[k];

            if (function->file != NONE &&
                (found ? found[i] && found[i][k]
                       : is_file_called(&loaded->profile, function->file, argument)) &&
                is_new(&page, texts[function->file]))
                list_file(&page, loaded, function, texts[function->file]);
        }
        free(texts);
    }
    int status = page.printed.count ? 0 : -1;

    if (found && status < 0)
        error_set(&display->error, "Source location not recorded in experiment; build %s with -g",
                  argument);
    if (found)
        display_free_functions(display, found);
    page_close(&page);
    return status;
}

static void add_instructions(struct page *page, const struct loaded *loaded, uint32_t object,
                             const struct listing_part *part)
{
    struct frame last = {NONE, NONE, 0};

    VEC_EACH(row, &part->rows) {
        uint64_t address = row->instruction.address;
        uint32_t figures = instruction_row(&page->sheet, loaded, object, address);
        char line[16] = "?";

        if (row->source && (row->frame.line != last.line || row->frame.file != last.file))
            add_source_line(page, NONE, row->frame.line, row->source);
        last = row->frame;
        if (last.line)
            snprintf(line, sizeof line, "%u", last.line);
        const char *target = row->target_name;
        const char *text =
            arena_format(&page->sheet.memory, "        [%s] %8" PRIx64 ":  %s%s%s%s", line, address,
                         row->text ? row->text : "(not stored)", target ? " <" : "",
                         target ? target : "", target ? ">" : "");
        VEC_PUSH(&page->lines, (struct page_line){figures, text});
    }
}

static void list_code(struct page *page, const struct loaded *loaded, const struct listing *listing)
{
    const struct function *function = &loaded->profile.functions.items[listing->function];
    const struct listing_part *first = listing->parts.items;

    if (listing->parts.count && first->rows.count &&
        !is_new(page, instruction_row(&page->sheet, loaded, function->object,
                                      first->rows.items[0].instruction.address)))
        return;
    VEC_EACH(note, &listing->notes)
        display_say(page->sheet.display, "Note: %s", *note);
    VEC_EACH(part, &listing->parts) {
        add_entry(page, loaded, part->holder == NONE ? listing->function : part->holder);
        add_instructions(page, loaded, function->object, part);
    }
    print_page(page, &loaded->profile, function->file, function->object);
}

int show_disasm(struct display *display, const char *argument)
{
    bool **found = display_find_functions(display, argument);

    if (!found)
        return -1;
    struct page page = {.sheet = sheet_open(display)};

    sheet_add_instructions(&page.sheet);
    for (size_t i = 0; i < display->experiments.count; i++) {
        if (!found[i])
            continue;
        const struct loaded *loaded = &display->experiments.items[i];
        struct selection selection = loaded_selection(loaded, QUANTITY_CPU);
        struct annotation annotation = {
            .selection = &selection, .is_machine_code = true, .syntax = ISA_SYNTAX_GNU};

        annotation_build(&annotation, found[i]);
        VEC_EACH(listing, &annotation.listings)
            list_code(&page, loaded, listing);
        annotation_free(&annotation);
        selection_free(&selection);
    }
    page_close(&page);
    display_free_functions(display, found);
    return 0;
}
