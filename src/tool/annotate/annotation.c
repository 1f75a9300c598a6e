#include "tool/annotate/annotation.h"

#include "common/base/alloc.h"
#include "tool/annotate/code_listing.h"
#include "tool/annotate/notes.h"
#include "tool/annotate/source_listing.h"

static int compare_listings(const void *left, const void *right)
{
    const struct listing *a = left, *b = right;

    if (a->cost->counted.instructions != b->cost->counted.instructions)
        return COMPARE(b->cost->counted.instructions, a->cost->counted.instructions);
    return a->cost->total.ns != b->cost->total.ns ? COMPARE(b->cost->total.ns, a->cost->total.ns)
                                                  : COMPARE(a->function, b->function);
}

static void choose_functions(struct annotation *annotation, const bool *wanted)
{
    for (uint32_t i = 0; i < annotation->selection->profile->functions.count; i++) {
        const struct function_cost *cost = &annotation->sites.functions[i];
        if (wanted[i] && (cost->site_count || annotation->sites.all.count == 0))
            VEC_PUSH(&annotation->listings, (struct listing){.function = i, .cost = cost});
    }
    VEC_SORT(&annotation->listings, compare_listings);
}

void annotation_build(struct annotation *annotation, const bool *wanted)
{
    const struct profile *profile = annotation->selection->profile;
    uint64_t *addresses = annotation->is_machine_code ? instruction_starts(profile, wanted) : NULL;

    annotation->source = source_text_open(profile);
    annotation->sites = sites_sum(annotation->selection, wanted, addresses);
    free(addresses);
    choose_functions(annotation, wanted);
    VEC_EACH(listing, &annotation->listings) {
        (annotation->is_machine_code ? code_listing_fill : source_listing_fill)(annotation,
                                                                                listing);
        notes_add(annotation, listing);
    }
}

void annotation_free(struct annotation *annotation)
{
    VEC_EACH(listing, &annotation->listings) {
        VEC_EACH(part, &listing->parts)
            VEC_FREE(&part->rows);
        VEC_FREE(&listing->parts);
        VEC_FREE(&listing->notes);
    }
    VEC_FREE(&annotation->listings);
    sites_free(&annotation->sites);
    source_text_close(&annotation->source);
    arena_free(&annotation->text);
}
