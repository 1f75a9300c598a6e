/* The list of findings, and the `findings` view. */
#include "tool/views/findings/findings.h"

#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/findings/inquiry.h"
#include "tool/views/view.h"

/* Some pass over what an earlier one has explained. */
static void (*const finders[])(const struct inquiry *inquiry) = {
    find_held_locks, find_page_faults, find_uneven_threads, find_uneven_regions, find_serial_part,
    find_late_rank,  find_crowding,    find_spinning,       find_scalar_loop,
};

static int by_falling_saving(const void *a, const void *b)
{
    return COMPARE(((const struct finding *)b)->saving_ns, ((const struct finding *)a)->saving_ns);
}

struct findings findings_of(const struct selection *selection)
{
    struct findings findings = {0};

    if (filter_cuts_threads(&selection->filter) || profile_is_perturbed(selection->profile))
        return findings;
    struct inquiry inquiry = inquiry_open(selection, &findings);

    for (size_t i = 0; i < COUNT_OF(finders); i++)
        finders[i](&inquiry);
    inquiry_close(&inquiry);
    VEC_SORT(&findings.list, by_falling_saving);
    return findings;
}

void findings_free(struct findings *findings)
{
    VEC_FREE(&findings->list);
    arena_free(&findings->text);
}

enum { KIND, SAVING, SAVING_PERCENT, TEXT, FUNCTION, FILE_PATH, LINE };

static const struct column columns[] = {
    [KIND] = {"kind", NULL, COLUMN_TEXT, SOURCE_ESTIMATE, false},
    [SAVING] = {"saving_s", "Saving s", COLUMN_SECONDS, SOURCE_ESTIMATE, false},
    [SAVING_PERCENT] = {"saving_percent", NULL, COLUMN_PERCENT, SOURCE_ESTIMATE, false},
    [TEXT] = {"text", "Finding", COLUMN_TEXT, SOURCE_ESTIMATE, false},
    [FUNCTION] = {"function", NULL, COLUMN_TEXT, SOURCE_ESTIMATE, false},
    [FILE_PATH] = {"file", NULL, COLUMN_PATH, SOURCE_ESTIMATE, false},
    [LINE] = {"line", NULL, COLUMN_ID, SOURCE_ESTIMATE, false},
};

void view_findings(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->selection->profile;
    struct findings findings = findings_of(request->selection);

    table_add_columns(table, columns, COUNT_OF(columns));
    table->sort_column = SAVING;
    table->is_prose = true;
    table->if_empty = filter_cuts_threads(&request->selection->filter)
                          ? "Findings are of whole threads, so they cannot follow --time, "
                            "--region, --function or --outside-mpi."
                          : "No finding: none of the faults that sonde looks for stands out.";
    VEC_EACH(finding, &findings.list) {
        union cell *row = table_add_row(table, NONE);
        struct frame place = finding->place;

        row[KIND] = cell_text(finding->kind);
        row[SAVING] = cell_whole(finding->saving_ns);
        row[SAVING_PERCENT] = cell_percent(finding->saving_ns, profile->run.wall_ns);
        row[TEXT] = cell_text(arena_string(&table->text, finding->text));
        if (place.function != NONE)
            row[FUNCTION] = cell_text(profile->functions.items[place.function].name);
        row[FILE_PATH] = cell_text(place.file == NONE ? "" : profile->files.items[place.file].path);
        row[LINE] = cell_whole(place.line);
    }
    findings_free(&findings);
}
