#include "tool/annotate/source_listing.h"

#include "tool/result/function_text.h"

/* Empty while `first` is 0. */
struct span {
    uint32_t first, last;
};

static void widen(struct span *span, uint32_t line)
{
    if (line && (!span->first || line < span->first))
        span->first = line;
    if (line > span->last)
        span->last = line;
}

/* The stored lines that belong to the function. */
static struct span span_in(struct annotation *annotation, const struct listing *listing,
                           uint32_t file)
{
    const struct profile *profile = annotation->selection->profile;
    const struct function *function = &profile->functions.items[listing->function];
    uint32_t stored = source_line_count(&annotation->source, file);
    struct known_lines known = {0};
    struct span span = {0};

    for (size_t i = 0; i < listing->cost->site_count; i++) {
        if (listing->cost->sites[i].site.unit == file)
            VEC_PUSH(&known.list, listing->cost->sites[i].site.position);
    }
    VEC_EACH(line, &known.list)
        widen(&span, *line);
    if (file == function->file && function->line && file != NONE) {
        widen(&span, function->line);
        VEC_EACH(line, &profile->code_lines)
            if (line->frame.function == listing->function && line->frame.file == file)
                VEC_PUSH(&known.list, line->frame.line);
        widen(&span,
              function_text_find(profile, function, source_lines(&annotation->source, file), &known)
                  .last_line);
    }
    VEC_FREE(&known.list);
    span.last = span.last < stored ? span.last : stored;
    return span;
}

static void add_row(struct annotation *annotation, const struct listing *listing,
                    struct listing_part *part, uint32_t line)
{
    VEC_PUSH(&part->rows, (struct listing_row){
                              .frame = {listing->function, part->file, line},
                              .source = source_line(&annotation->source, part->file, line),
                              .cost = sites_find(listing->cost, part->file, line),
                          });
}

/* Costs on lines that are unknown or not stored come last. */
static void add_part(struct annotation *annotation, struct listing *listing, uint32_t file)
{
    struct listing_part part = {.file = file, .holder = NONE};
    struct span span = span_in(annotation, listing, file);

    for (uint32_t line = span.first; line && line <= span.last; line++)
        if (source_line(&annotation->source, file, line) || sites_find(listing->cost, file, line))
            add_row(annotation, listing, &part, line);
    for (size_t i = 0; i < listing->cost->site_count; i++) {
        struct site site = listing->cost->sites[i].site;
        if (site.unit == file && (site.position == 0 || site.position > span.last))
            add_row(annotation, listing, &part, site.position);
    }
    if (part.rows.count)
        VEC_PUSH(&listing->parts, part);
}

void source_listing_fill(struct annotation *annotation, struct listing *listing)
{
    uint32_t home = annotation->selection->profile->functions.items[listing->function].file;
    const struct site_cost *sites = listing->cost->sites;

    if (home != NONE)
        add_part(annotation, listing, home);
    for (size_t i = 0; i < listing->cost->site_count; i++) {
        uint32_t file = sites[i].site.unit;
        if ((file != home || home == NONE) && (i == 0 || file != sites[i - 1].site.unit))
            add_part(annotation, listing, file);
    }
}
