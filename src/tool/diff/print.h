/* The reports of `sonde diff` and `sonde compare`. */
#ifndef SONDE_DIFF_PRINT_H
#define SONDE_DIFF_PRINT_H

#include "tool/diff/comparison.h"
#include "tool/render/render.h"

struct diff_report {
    struct diff_input input; /* of one run each */
    const char *paths[SIDES];
    enum format format;
    bool shows_functions, shows_regions; /* CSV holds only the first of them */
    size_t limit;
};

void print_diff(FILE *out, const struct diff_report *report);

enum comparison_format { COMPARISON_TEXT, COMPARISON_JSON, COMPARISON_MARKDOWN };

void print_comparison(FILE *out, enum comparison_format format, size_t limit,
                      const struct comparison *comparison);

/* The changes that differ at all, as text, and how to read them. */
void print_changes(const struct terminal *terminal, const struct changes *changes, size_t limit);

#endif
