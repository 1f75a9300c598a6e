/* The lines of a stored source file. What a result leaves out of one is NUL bytes: one for a whole
 * line, or one for each byte before a function that starts in the middle of a line. */
#ifndef SONDE_RESULT_SOURCE_LINES_H
#define SONDE_RESULT_SOURCE_LINES_H

#include "tool/result/profile.h"

/* In the file's content, without its ending. */
struct source_line {
    const char *start, *end;
};

struct source_lines {
    VEC(struct source_line) list;
};

/* As compilers count them: LF, CRLF or CR ends a line, and a byte-order mark is nothing. */
struct source_lines source_lines_of(const char *content, size_t size);

static inline bool source_line_is_left_out(struct source_line line)
{
    return line.end - line.start == 1 && *line.start == '\0';
}

/* Whether two stored texts can be of one version of a file: they agree where both have text. */
bool source_texts_agree(const struct source_file *a, const struct source_file *b);

/* Adds to `file` what only `other` has, if they agree. The new content goes into `arena`. */
void source_text_complete(struct source_file *file, const struct source_file *other,
                          struct arena *arena);

/* Leaves out each byte of the content that is not flagged, and the content itself if none is. A
 * line without text stays if its ending is flagged. */
void source_text_keep(struct source_file *file, const bool *is_kept, struct arena *arena);

#endif
