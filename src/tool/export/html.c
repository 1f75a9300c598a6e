/* Puts a page together: the fixed shell, then its data as JSON. */
#include "tool/export/html.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/export/export.h"
#include "tool/export/html_data.h"
#include "tool/render/render.h"
#include "tool/views/view.h"
#include "tool/views/wall_selection.h"

#include <string.h>

enum { MOST_ROWS = 5000 };

/* The views that the page shows as tables, and how many rows of each; 0 for all. */
static const struct {
    const char *name;
    size_t most_rows;
} tables[] = {
    {"functions", MOST_ROWS}, {"lines", MOST_ROWS},
    {"loops", MOST_ROWS},     {"objects", MOST_ROWS},
    {"waits", MOST_ROWS},     {"io", MOST_ROWS},
    {"regions", MOST_ROWS},   {"counters", MOST_ROWS},
    {"heap", MOST_ROWS},      {"threads", MOST_ROWS},
    {"processes", MOST_ROWS}, {"ranks", MOST_ROWS},
    {"mpi", MOST_ROWS},       {"traffic", 0},
    {"roofline", 0},          {"roofs", 0},
};

static bool is_page(const struct old_file *file)
{
    enum { MOST_BEFORE_TITLE = 1024 };

    return old_file_has(file, "<!DOCTYPE html>", 0) &&
           old_file_has(file, "<title>sonde</title>", MOST_BEFORE_TITLE);
}

const struct file_kind html_kind = {"a page of sonde's", is_page};

/* In JSON a '<' can only be in a string, where its escape keeps the HTML parser from seeing it. */
static ssize_t write_escaped(void *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs_unlocked("\\u003c", out);
        else
            putc_unlocked(bytes[i], out);
    }
    return (ssize_t)size;
}

static void write_run(FILE *data, const struct selection *selection)
{
    struct summary summary = summary_of(selection);

    render_json(data, &(struct table){.view = "summary"}, &summary);
}

/* Returns the stream for further members of the data. */
static FILE *begin_page(FILE *out, const struct selection *selection)
{
    FILE *data = fopencookie(out, "w", (cookie_io_functions_t){.write = write_escaped});

    if (!data)
        alloc_fail();
    fputs((const char *)html_shell, out);
    fputs("<script type=\"application/json\" id=\"data\">", out);
    fputs("{\"run\": ", data);
    write_run(data, selection);
    return data;
}

static void end_page(FILE *out, FILE *data)
{
    fputc('}', data);
    fclose(data);
    fputs("</script>\n", out);
}

static void write_function(FILE *data, const struct profile *profile,
                           const struct function *function, uint32_t file)
{
    fputs("{\"name\": ", data);
    plain_write_json(data, function->name);
    fputs(", \"full_name\": ", data);
    plain_write_json(data, function->full_name);
    fputs(", \"object\": ", data);
    plain_write_json(data, profile->objects.items[function->object].name);
    fprintf(data, ", \"file\": %lld, \"line\": %u}", html_index(file), function->line);
}

static void write_functions(FILE *data, const struct profile *profile)
{
    fputs(",\n\"functions\": [", data);
    VEC_EACH(function, &profile->functions) {
        fputs(function == profile->functions.items ? "" : ",\n", data);
        write_function(data, profile, function, function->file);
    }
    fputc(']', data);
}

static void write_tables(FILE *data, const struct selection *selection)
{
    fputs(",\n\"tables\": [", data);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        struct table table = {0};

        view_build(tables[i].name,
                   &(struct view_request){.selection = selection, .is_sorted = true}, &table);
        table_arrange(&table, tables[i].most_rows);
        fputs(i ? ",\n" : "", data);
        render_json_grid(data, &table);
        table_free(&table);
    }
    fputc(']', data);
}

int export_html(const struct export_source *source, FILE *out, struct error *error)
{
    struct selection cpu, active;
    struct wall_selection wall;
    struct error no_waits;

    if (selection_make(source->profile, &(struct filter){0}, &cpu, error) < 0)
        return -1;
    bool has_wall = wall_selection_make(&cpu, METRIC_WALL, &wall, &no_waits) == 0;
    bool has_idle = has_wall && wall_selection_without_idle(&wall, &active);
    struct html_series series[] = {{"CPU time", &cpu, NULL},
                                   {"Wall time", has_idle ? &active : &wall.selection, NULL},
                                   {"With idle time", &wall.selection, NULL}};
    FILE *data = begin_page(out, &cpu);

    /* The wall profile's functions begin with the original's. */
    write_functions(data, has_wall ? &wall.profile : source->profile);
    html_write_tree(data, series, 1 + has_wall + has_idle);
    html_write_lines(data, series, 1 + has_wall + has_idle);
    html_write_files(data, source->profile);
    html_write_heat(data, &cpu);
    write_tables(data, &cpu);
    end_page(out, data);
    if (has_idle)
        selection_free(&active);
    if (has_wall)
        wall_selection_free(&wall);
    selection_free(&cpu);
    return 0;
}

/* Writes the functions whose names are new. Returns the page's number for each of the profile's. */
static uint32_t *write_new_functions(FILE *data, const struct profile *profile,
                                     struct bytes_map *names)
{
    uint32_t *numbers = alloc_array(profile->functions.count, sizeof *numbers);

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        uint32_t fresh = (uint32_t)names->count;

        numbers[i] =
            bytes_map_intern(names, function->full_name, strlen(function->full_name), fresh);
        if (numbers[i] != fresh)
            continue;
        fputs(fresh ? ",\n" : "", data);
        write_function(data, profile, function, NONE);
    }
    return numbers;
}

void html_write_diff(const struct selection *before, const struct selection *after, FILE *out)
{
    struct bytes_map names = {0};
    FILE *data = begin_page(out, after);

    fputs(",\n\"before\": ", data);
    write_run(data, before);
    fputs(",\n\"functions\": [", data);
    uint32_t *of_after = write_new_functions(data, after->profile, &names);
    uint32_t *of_before = write_new_functions(data, before->profile, &names);
    fputs("],\n\"files\": [], \"lines\": [], \"tables\": [], \"heat\": {}", data);
    html_write_tree(
        data, (struct html_series[]){{"After", after, of_after}, {"Before", before, of_before}}, 2);
    end_page(out, data);
    free(of_before);
    free(of_after);
    bytes_map_free(&names);
}
