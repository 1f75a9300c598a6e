#include "tool/annotate/print.h"

#include "common/base/alloc.h"
#include "tool/views/view.h"

#include <inttypes.h>

static const struct column function_columns[] = {
    {.key = "name", .type = COLUMN_TEXT},
    {.key = "full_name", .type = COLUMN_TEXT},
    {.key = "object", .type = COLUMN_TEXT},
    {.key = "file", .type = COLUMN_PATH},
    {.key = "line", .type = COLUMN_ID},
    {.key = "self_cpu_s", .type = COLUMN_SECONDS},
    {.key = "self_kernel_s", .type = COLUMN_SECONDS},
    {.key = "total_cpu_s", .type = COLUMN_SECONDS},
    {.key = "samples", .type = COLUMN_COUNT},
    {.key = "callees", .type = COLUMN_LIST},
    {.key = "source", .type = COLUMN_TEXT},
};

static const struct column instruction_columns[] = {
    {.key = "address", .type = COLUMN_TEXT},     {.key = "bytes", .type = COLUMN_TEXT},
    {.key = "instruction", .type = COLUMN_TEXT}, {.key = "target", .type = COLUMN_TEXT},
    {.key = "innermost", .type = COLUMN_TEXT},   {.key = "outermost", .type = COLUMN_TEXT},
};

static const char *name_of(const struct profile *profile, uint32_t function)
{
    return function == NONE ? NULL : profile->functions.items[function].name;
}

static union cell callee_names(const struct profile *profile, const struct site_cost *cost,
                               struct arena *text)
{
    const char **names = arena_alloc(text, (cost->callees.count + 1) * sizeof *names);

    for (size_t i = 0; i < cost->callees.count; i++)
        names[i] = name_of(profile, cost->callees.items[i].function);
    return (union cell){.list = names};
}

/* Returns the next cell. */
static union cell *fill_line(const struct profile *profile, const struct listing *listing,
                             const struct listing_row *row, struct table *table)
{
    static const struct site_cost no_cost;
    const struct function *function = &profile->functions.items[listing->function];
    const struct site_cost *cost = row->cost ? row->cost : &no_cost;
    union cell *cell = table_add_row(table, NONE);

    *cell++ = cell_text(function->name);
    *cell++ = cell_text(function->full_name);
    *cell++ = cell_text(profile->objects.items[function->object].name);
    *cell++ =
        cell_text(row->frame.file == NONE ? NULL : profile->files.items[row->frame.file].path);
    *cell++ = row->frame.line ? cell_whole(row->frame.line) : CELL_ABSENT;
    *cell++ = cell_whole(cost->self.ns);
    *cell++ = cell_whole(cost->self.kernel_ns);
    *cell++ = cell_whole(cost->total.ns);
    *cell++ = cell_whole(cost->self.samples);
    *cell++ = callee_names(profile, cost, &table->text);
    *cell++ = cell_text(row->source);
    return cell;
}

static void fill_instruction(const struct profile *profile, const struct listing_part *part,
                             const struct listing_row *row, struct arena *text, union cell *cell)
{
    const struct instruction *instruction = &row->instruction;
    char *bytes = arena_alloc(text, 3 * instruction->size + 1), *end = bytes;

    /* With spaces between them, no spreadsheet takes the bytes for a number. */
    for (size_t i = 0; i < instruction->size; i++)
        end += sprintf(end, "%s%02x", i ? " " : "", instruction->bytes[i]);
    *cell++ = cell_text(arena_format(text, "0x%" PRIx64, instruction->address));
    if (!row->text)
        return;
    *cell++ = cell_text(bytes);
    *cell++ = cell_text(row->text);
    *cell++ = cell_text(row->target_name);
    *cell++ = cell_text(name_of(profile, row->frame.function));
    *cell = cell_text(name_of(profile, part->holder));
}

static void add_count_columns(struct table *table)
{
    VEC_PUSH(&table->columns, (struct column){.key = "inlined_instructions",
                                              .type = COLUMN_COUNT,
                                              .source = SOURCE_EXACT});
    for (enum measure measure = 0; measure < MEASURES; measure++)
        VEC_PUSH(&table->columns, (struct column){.key = measure_info(measure)->name,
                                                  .type = COLUMN_COUNT,
                                                  .source = SOURCE_EXACT});
}

static void fill_counts(const struct listing_row *row, union cell *cell)
{
    struct counted counted = row->cost ? row->cost->counted : (struct counted){0};

    *cell++ = cell_whole(counted_inlined(&counted));
    for (enum measure measure = 0; measure < MEASURES; measure++)
        cell[measure].whole = work_value(&counted.work, measure);
}

void annotation_tabulate(const struct annotation *annotation, struct table *table)
{
    const struct profile *profile = annotation->selection->profile;

    table->view = annotation->is_machine_code ? "disasm" : "source";
    table_add_columns(table, function_columns, COUNT_OF(function_columns));
    if (annotation->is_machine_code)
        table_add_columns(table, instruction_columns, COUNT_OF(instruction_columns));
    size_t first_count = table->columns.count;
    if (sites_have_counts(annotation->selection))
        add_count_columns(table);
    view_label_times(profile, table);
    VEC_EACH(listing, &annotation->listings) {
        VEC_EACH(part, &listing->parts) {
            VEC_EACH(row, &part->rows) {
                union cell *next = fill_line(profile, listing, row, table);
                if (annotation->is_machine_code)
                    fill_instruction(profile, part, row, &table->text, next);
                if (table->columns.count > first_count)
                    fill_counts(row, table_cells(table, table->rows.count - 1) + first_count);
            }
        }
    }
}
