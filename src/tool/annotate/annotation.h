/* Functions' source lines or instructions, each with its cost. */
#ifndef SONDE_ANNOTATE_ANNOTATION_H
#define SONDE_ANNOTATE_ANNOTATION_H

#include "common/isa/isa.h"
#include "tool/annotate/sites.h"
#include "tool/annotate/source_text.h"

struct listing_row {
    struct frame frame;           /* for an instruction, of its innermost inlined function */
    const char *source;           /* NULL if the line is not stored */
    const struct site_cost *cost; /* NULL for none */

    /* For machine code only. */
    struct instruction instruction; /* of size 0, with only an address, if it is not stored */
    const char *text, *target_name; /* either may be NULL */
    bool is_jump_target;
};

/* A stretch of one source file, or of the machine code of one function. */
struct listing_part {
    uint32_t file;   /* for source; may be NONE */
    uint32_t holder; /* for machine code; NONE where that is not stored */
    VEC(struct listing_row) rows;
};

struct listing {
    uint32_t function;
    const struct function_cost *cost;
    VEC(struct listing_part) parts; /* every site of `cost` is in exactly one row */
    VEC(const char *) notes;        /* what is missing or doubtful, and why */
};

struct annotation {
    const struct selection *selection;
    bool is_machine_code;
    enum isa_syntax syntax;
    VEC(struct listing) listings; /* the heaviest first; at least one */
    struct sites sites;
    struct source_text source;
    struct arena text;
};

/* Set the first three fields and zero the rest. `wanted` flags at least one function. Those
 * without samples or counts are left out, unless none has any. */
void annotation_build(struct annotation *annotation, const bool *wanted);
void annotation_free(struct annotation *annotation);

static inline uint64_t row_total_ns(const struct listing_row *row)
{
    return row->cost ? row->cost->total.ns : 0;
}

#endif
