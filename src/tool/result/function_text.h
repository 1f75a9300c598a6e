/* Finds where a function starts and ends in its source text, which debug information does not say.
 * In doubt it finds nothing, since a neighbour's text must never pass for the function's. */
#ifndef SONDE_RESULT_FUNCTION_TEXT_H
#define SONDE_RESULT_FUNCTION_TEXT_H

#include "tool/result/source_lines.h"

/* The lines of one file that a function's code is known to come from. */
struct known_lines {
    VEC(uint32_t) list;
};

struct function_text {
    const char *start, *end; /* in the file's content */
    uint32_t last_line;      /* 0 if nothing was found */
};

/* `lines` are those of the function's own file. */
struct function_text function_text_find(const struct profile *profile,
                                        const struct function *function,
                                        const struct source_lines *lines,
                                        const struct known_lines *known);

#endif
