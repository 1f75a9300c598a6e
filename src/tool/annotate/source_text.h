/* The lines of a profile's stored source files, split when first asked for. */
#ifndef SONDE_ANNOTATE_SOURCE_TEXT_H
#define SONDE_ANNOTATE_SOURCE_TEXT_H

#include "tool/result/source_lines.h"

struct source_text {
    const struct profile *profile;
    struct source_lines *files;
    struct arena text;
};

struct source_text source_text_open(const struct profile *profile);
void source_text_close(struct source_text *text);

const struct source_lines *source_lines(struct source_text *text, uint32_t file);
/* 0 for NONE, and for a file that is not stored. */
uint32_t source_line_count(struct source_text *text, uint32_t file);
/* The bytes of a line, counted from 1, without its ending; NULL if it is not stored. */
const char *source_line(struct source_text *text, uint32_t file, uint32_t line);

#endif
