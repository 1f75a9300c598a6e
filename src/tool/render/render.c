#include "tool/render/render.h"

#include "tool/render/heading.h"
#include "tool/render/number.h"
#include "tool/render/shares.h"

const char *const format_names[] = {"text", "json", "csv", NULL};

static void render_text_report(FILE *out, const struct table *table, const struct summary *summary)
{
    struct terminal terminal = terminal_open(out);

    heading_print(&terminal, summary);
    fputc('\n', out);
    if (table->rows.count == 0 && table->if_empty) {
        fprintf(out, "%s\n", table->if_empty);
    } else if (table->rows.count == 0) {
        fputs(summary->is_filtered ? "Nothing passes the filters.\n" : "Nothing was sampled.\n",
              out);
    } else {
        render_text(&terminal, table);
        if (table->left_out)
            terminal_print(&terminal, COLOUR_FAINT, "%s more row%s; --limit 0 shows all.\n",
                           number_count(table->left_out).text, table->left_out == 1 ? "" : "s");
        fputc('\n', out);
        if (table->legend)
            terminal_field(&terminal, "Key", COLOUR_FAINT, table->legend);
        render_text_sources(&terminal, table);
        if (table_find_column(table, "full_name") != NONE)
            shares_print_stripped(&terminal, summary->selection);
    }
    heading_print_notes(&terminal, summary->profile, SIZE_MAX);
}

void render_report(FILE *out, enum format format, const struct table *table,
                   const struct summary *summary)
{
    if (format == FORMAT_JSON)
        render_json(out, table, summary);
    else if (format == FORMAT_CSV)
        render_csv(out, table);
    else
        render_text_report(out, table, summary);
}
