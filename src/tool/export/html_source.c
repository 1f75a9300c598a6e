/* The page's source files, and the costs of their lines. */
#include "common/base/plain.h"
#include "tool/annotate/source_text.h"
#include "tool/export/html_data.h"
#include "tool/render/render.h"
#include "tool/views/tally.h"

#include <inttypes.h>

void html_write_files(FILE *out, const struct profile *profile)
{
    struct source_text text = source_text_open(profile);

    fputs(",\n\"files\": [", out);
    for (uint32_t file = 0; file < profile->files.count; file++) {
        fputs(file ? ",\n{\"path\": " : "{\"path\": ", out);
        plain_write_json(out, profile->files.items[file].path);
        fprintf(out, ", \"edited\": %s, \"text\": [",
                profile->files.items[file].newer_than_object ? "true" : "false");
        for (uint32_t line = 1; line <= source_line_count(&text, file); line++) {
            const char *words = source_line(&text, file, line);

            fputs(line > 1 ? "," : "", out);
            if (words)
                plain_write_json(out, words);
            else
                fputs("null", out);
        }
        fputs("]}", out);
    }
    fputc(']', out);
    source_text_close(&text);
}

void html_write_lines(FILE *out, const struct html_series *series, size_t count)
{
    fputs(",\n\"lines\": [", out);
    for (size_t i = 0; i < count; i++) {
        struct line_tallies lines = tally_lines(series[i].selection);

        fputs(i ? ",\n[" : "[", out);
        for (size_t key = 0; key < lines.lines.count; key++) {
            struct frame line = lines.lines.items[key];
            const struct tally *tally = &lines.tallies.by_key.items[key];

            fprintf(out, "%s[%u,%lld,%u,%" PRIu64 ",%" PRIu64 ",%" PRId64 "]", key ? "," : "",
                    line.function, html_index(line.file), line.line, tally->self.ns,
                    tally->total.ns, line_work(&lines, key)->of[COUNT_INSTRUCTIONS]);
        }
        fputc(']', out);
        line_tallies_free(&lines);
    }
    fputc(']', out);
}
