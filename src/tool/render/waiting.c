#include "tool/render/waiting.h"

#include "tool/render/number.h"
#include "tool/render/words.h"
#include "tool/views/view.h"
#include "tool/views/wait_sites.h"

/* A wait is worth a row from this share of the run, and this length. */
enum { NOTABLE_PERCENT = 5, NOTABLE_NS = 10000000 };

void waiting_print_split(const struct terminal *terminal, const struct selection *selection)
{
    static const char *const names[WALL_PARTS] = {"user", "kernel", "spinning", "blocked",
                                                  "waiting for a CPU"};
    struct wall_split split = wall_split_of(selection);
    const char *before = ": ";
    char *text = NULL;

    split.sum.ns[WALL_BLOCKED] -= split.idle_ns;
    uint64_t all_ns = wall_life_ns(&split.sum);

    if (all_ns) {
        words_append(&text, "%s", number_duration(all_ns).text);
        for (int part = 0; part < WALL_PARTS; part++) {
            double percent = cell_percent(split.sum.ns[part], all_ns).real;

            if (percent > 0.5) {
                words_append(&text, "%s%.0f%% %s", before, percent, names[part]);
                before = ", ";
            }
        }
        if (split.idle_ns > all_ns / 100)
            words_append(&text, "; plus %s idle", number_duration(split.idle_ns).text);
        terminal_field(terminal, "Threads", COLOUR_FAINT, text);
    }
    free(text);
    wall_split_free(&split);
}

void waiting_tabulate(const struct selection *selection, size_t most, struct table *table)
{
    int64_t least_ns = (int64_t)(selection->profile->run.wall_ns / 100 * NOTABLE_PERCENT);
    size_t notable = 0;

    view_waits(&(struct view_request){.selection = selection, .is_text = true}, table);
    size_t idle = table_find_column(table, "idle_s");

    for (size_t i = 0; i < table->rows.count; i++) {
        union cell *row = table_cells(table, i);

        figure_add(&row[SITE_BLOCKED].whole, -(uint64_t)row[idle].whole);
        notable += row[SITE_BLOCKED].whole >= least_ns && row[SITE_BLOCKED].whole >= NOTABLE_NS;
    }
    table->sort_column = SITE_BLOCKED;
    table_arrange(table, most);
    table->rows.count = notable < most ? notable : most;
    table->columns.items[SITE_BLOCKED].is_spare = false;
    table->columns.items[SITE_KIND].title = "Wait";
    table->columns.items[SITE_WALL].title = table->columns.items[idle].title = NULL;
    table->columns.items[table_find_column(table, "waiters")].title = NULL;
}
