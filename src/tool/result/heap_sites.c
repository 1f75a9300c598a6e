#include "tool/result/heap_sites.h"

#include "common/base/alloc.h"
#include "tool/result/program_frames.h"

#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* These allocate for their caller, as a language's run time does. */
static bool is_allocator(const struct profile *profile, const struct function *function)
{
    const char *object = profile->objects.items[function->object].name;

    return starts_with(function->name, "operator new") ||
           starts_with(function->name, "_gfortran") || starts_with(function->name, "__rust_") ||
           starts_with(function->name, "__rdl_") || starts_with(object, "libasan.") ||
           starts_with(object, "libtsan.");
}

static struct stack_frame leaf_of(const struct profile *profile, uint32_t stack, bool no_inline)
{
    const struct location *at = &profile->locations.items[profile->stacks.items[stack].location];

    return (struct stack_frame){stack, at->first_frame + (no_inline ? at->frame_count - 1 : 0)};
}

struct stack_frame *heap_sites_find(const struct profile *profile, bool no_inline)
{
    struct stack_frame *sites = alloc_array(profile->stacks.count, sizeof *sites);
    struct program_frames frames = program_frames_find(profile, no_inline);
    bool *is_own = frames.is_own;

    for (size_t i = 0; i < profile->functions.count; i++)
        is_own[i] = is_own[i] && !is_allocator(profile, &profile->functions.items[i]);
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t parent = profile->stacks.items[stack].parent;
        uint32_t last = leaf_of(profile, stack, true).frame;
        struct stack_frame site = leaf_of(profile, stack, no_inline);

        while (site.frame <= last && !is_own[profile->frames.items[site.frame].function])
            site.frame++;
        if (site.frame <= last)
            sites[stack] = site;
        else if (parent != NONE && is_own[profile->frames.items[sites[parent].frame].function])
            sites[stack] = sites[parent];
        else
            sites[stack] = leaf_of(profile, stack, no_inline);
    }
    program_frames_free(&frames);
    return sites;
}

void heap_figures_add(struct heap_figures *sum, struct heap_figures part)
{
    sum->allocations += part.allocations;
    sum->bytes += part.bytes;
    sum->leaks += part.leaks;
    sum->leaked_bytes += part.leaked_bytes;
    sum->at_peak_bytes += part.at_peak_bytes;
    if (part.stack_peak_bytes > sum->stack_peak_bytes)
        sum->stack_peak_bytes = part.stack_peak_bytes;
}

size_t heap_lines_of(const struct profile *profile, struct heap_line **lines)
{
    struct stack_frame *sites = profile->heap_totals.count ? heap_sites_find(profile, false) : NULL;
    VEC(struct heap_line) found = {0};
    struct bytes_map keys = {0};

    for (size_t i = 0; i < profile->heap_totals.count; i++) {
        const struct heap_total *total = &profile->heap_totals.items[i];
        struct heap_line line = {.process = profile->heaps.items[total->heap].process,
                                 .frame = profile->frames.items[sites[total->stack].frame]};
        uint32_t key[] = {line.process, line.frame.function, line.frame.file, line.frame.line};
        uint32_t at = bytes_map_intern(&keys, key, sizeof key, (uint32_t)found.count);

        if (at >= found.count)
            VEC_PUSH(&found, line);
        heap_figures_add(&found.items[at].sum, heap_figures_of(total));
    }
    bytes_map_free(&keys);
    free(sites);
    *lines = found.items;
    return found.count;
}
