#include "tool/ingest/regions.h"

#include "common/base/alloc.h"
#include "tool/ingest/state.h"
#include "tool/result/region_totals.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SLIP_NOTES = 10, LONGEST_NOTED_NAME = 200 };
#define ANY_THREAD (NONE - 1)

static uint32_t name_number(struct regions *regions, const char *name)
{
    uint32_t fresh = (uint32_t)regions->names.count;
    uint32_t number = bytes_map_intern(&regions->name_numbers, name, strlen(name), fresh);

    if (number == fresh)
        VEC_PUSH(&regions->names, arena_string(&regions->profile->text, name));
    return number;
}

void regions_read_node(struct regions *regions, uint32_t thread, const struct raw_region *raw)
{
    struct region_node node = {
        .number = raw->number,
        .parent = raw->parent,
        .thread = thread,
        .name = name_number(regions, (const char *)raw + raw->name_offset),
        .start = raw->start,
        .cut = raw->cut,
        .totals = raw->totals,
    };

    raw_totals_add(&node.totals, &raw->earlier);
    VEC_PUSH(&regions->nodes, node);
}

void regions_read_slip(struct regions *regions, const struct raw_slip *raw)
{
    uint32_t name = name_number(regions, raw->name), fresh = (uint32_t)regions->slips.count;

    if (raw->kind < RAW_SLIP_KINDS &&
        map_intern(&regions->known_slips, map_pair(raw->kind, name), fresh) == fresh)
        VEC_PUSH(&regions->slips, (struct region_slip){raw->kind, regions->names.items[name]});
}

/* Finds or makes the thread's timer of a name, inside the timer `outer` or NONE. */
static uint32_t timer_for(struct regions *regions, uint32_t thread, uint32_t outer, uint32_t name)
{
    struct profile *profile = regions->profile;
    uint32_t parent = outer == NONE ? NONE : profile->region_timers.items[outer].path;
    uint32_t path =
        map_intern(&regions->paths, map_pair(parent, name), profile->region_paths.count);
    uint32_t timer =
        map_intern(&regions->timers, map_pair(thread, path), profile->region_timers.count);

    if (path == profile->region_paths.count)
        VEC_PUSH(&profile->region_paths, (struct region_path){parent, regions->names.items[name]});
    if (timer == profile->region_timers.count)
        VEC_PUSH(&profile->region_timers, (struct region_timer){.thread = thread, .path = path});
    return timer;
}

/* The thread's timer of a path that another thread entered, with those of the paths around it. */
static uint32_t foster_timer(struct regions *regions, uint32_t thread, uint32_t path)
{
    struct profile *profile = regions->profile;

    for (uint32_t at = path; at != NONE; at = profile->region_paths.items[at].parent) {
        uint32_t fresh = (uint32_t)profile->region_timers.count;
        if (map_intern(&regions->timers, map_pair(thread, at), fresh) != fresh)
            break;
        VEC_PUSH(&profile->region_timers, (struct region_timer){.thread = thread, .path = at});
    }
    return map_find(&regions->timers, map_pair(thread, path));
}

/* The timer of a number in the stream, in whichever thread. Its record may be missing, as when the
 * stream ran out of space; `thread` then gets a stand-in. */
static uint32_t timer_numbered(struct regions *regions, const struct map *numbers, uint32_t thread,
                               uint32_t number)
{
    if (!number)
        return NONE;
    /* Its own first, since in a damaged stream two threads may claim one number. */
    uint32_t timer = map_find(numbers, map_pair(thread, number));
    if (timer == NONE)
        timer = map_find(numbers, map_pair(ANY_THREAD, number));
    if (timer == NONE) {
        char *name = alloc_format("[region %u, not recorded]", number);
        timer = timer_for(regions, thread, NONE, name_number(regions, name));
        free(name);
    }
    return timer;
}

/* 0 for what only damage can give. */
static uint64_t whole_ns(double ns)
{
    return ns > 0 && ns < (double)MOST_NS ? (uint64_t)(ns + 0.5) : 0;
}

uint64_t ticks_as_ns(const struct raw_clock *clock, uint64_t ticks)
{
    return whole_ns((double)ticks * clock->ns_per_tick);
}

uint64_t moment_of(const struct raw_clock *clock, uint64_t ticks)
{
    return clock->origin_ns +
           (uint64_t)fmin(fmax((double)less(ticks, clock->origin_ticks) * clock->ns_per_tick, 0),
                          0x1p62);
}

static void fill_ended_calls(struct region_timer *timer, const struct raw_totals *totals,
                             const struct raw_clock *clock)
{
    double calls = (double)totals->calls, mean = (double)totals->ticks / calls;
    uint64_t deviation_ns =
        whole_ns(sqrt(fmax(totals->squares / calls - mean * mean, 0)) * clock->ns_per_tick);

    timer->ended_calls = totals->calls;
    timer->least_ns = ticks_as_ns(clock, totals->least);
    timer->greatest_ns = ticks_as_ns(clock, totals->greatest);
    timer->deviation_ns = timer->least_ns < timer->greatest_ns ? deviation_ns : 0;
}

/* A call that outlived the region around it and never ended was left open by mistake, so its time
 * stops with that region's. */
static void fill_timer(struct region_timer *timer, const struct region_node *node,
                       const struct raw_clock *clock, uint64_t end_ns)
{
    const struct raw_totals *totals = &node->totals;

    if (totals->calls)
        fill_ended_calls(timer, totals, clock);
    timer->ended_ns = ticks_as_ns(clock, totals->ticks);
    timer->unended_calls = totals->unended_calls;
    timer->total_ns = timer->ended_ns + ticks_as_ns(clock, totals->unended_ticks);
    if (node->start && node->cut) {
        timer->unended_calls++;
        timer->total_ns += ticks_as_ns(clock, less(node->cut, node->start));
    } else if (node->start) {
        timer->open_calls = 1;
        timer->total_ns += whole_ns((double)less(end_ns, moment_of(clock, node->start)));
    }
    timer->calls = totals->calls + totals->folded_calls + timer->open_calls + timer->unended_calls;
    timer->self_ns = timer->total_ns;
}

/* A thread that worked inside another's region has that time in its own timers of the regions
 * around, but no calls and no self time. */
static void widen_outer_timers(struct regions *regions, uint32_t thread, uint32_t path, uint64_t ns)
{
    struct profile *profile = regions->profile;

    for (; path != NONE; path = profile->region_paths.items[path].parent)
        profile->region_timers.items[map_find(&regions->timers, map_pair(thread, path))].total_ns +=
            ns;
}

static void add_node(struct regions *regions, struct map *numbers, const struct region_node *node,
                     uint64_t end_ns)
{
    struct profile *profile = regions->profile;
    uint32_t outer = timer_numbered(regions, numbers, node->thread, node->parent);
    bool is_own = map_find(numbers, map_pair(node->thread, node->parent)) != NONE;
    struct region_timer timer = {0};

    if (outer != NONE && !is_own)
        outer = foster_timer(regions, node->thread, profile->region_timers.items[outer].path);
    uint32_t index = timer_for(regions, node->thread, outer, node->name);
    struct region_timer *timers = profile->region_timers.items;

    map_set(numbers, map_pair(node->thread, node->number), index);
    map_set(numbers, map_pair(ANY_THREAD, node->number), index);
    fill_timer(&timer, node, &regions->clock, end_ns);
    region_timer_add(&timers[index], &timer);
    if (outer == NONE)
        return;
    uint64_t inside_ns =
        less(timer.total_ns, ticks_as_ns(&regions->clock, node->totals.outside_ticks));
    if (is_own)
        timers[outer].self_ns = less(timers[outer].self_ns, inside_ns);
    else
        widen_outer_timers(regions, node->thread, timers[outer].path, inside_ns);
}

static int by_number(const void *left, const void *right)
{
    const struct region_node *a = left, *b = right;

    return COMPARE(a->number, b->number);
}

/* The process was still alive when its latest open call began. */
static uint64_t latest_moment(const struct regions *regions, uint64_t end_ns)
{
    VEC_EACH(node, &regions->nodes) {
        uint64_t start_ns = node->start ? moment_of(&regions->clock, node->start) : 0;
        end_ns = start_ns > end_ns ? start_ns : end_ns;
    }
    return end_ns;
}

void regions_finish_image(struct regions *regions, size_t first_sample, uint64_t end_ns)
{
    struct profile *profile = regions->profile;
    struct map numbers = {0};

    map_free(&regions->numbers);
    regions->untimed_images += regions->nodes.count && !(regions->clock.ns_per_tick > 0);
    end_ns = latest_moment(regions, end_ns);
    VEC_SORT(&regions->nodes, by_number); /* parents first */
    VEC_EACH(node, &regions->nodes)
        add_node(regions, &numbers, node, end_ns);
    for (size_t i = first_sample; i < profile->samples.count; i++) {
        struct sample *sample = &profile->samples.items[i];
        uint32_t timer = timer_numbered(regions, &numbers, sample->thread, sample->region);

        sample->region = timer == NONE ? 0 : 1 + profile->region_timers.items[timer].path;
    }
    regions->nodes.count = 0;
    regions->numbers = numbers;
}

uint32_t regions_entered(const struct regions *regions, uint32_t thread, uint32_t region)
{
    uint32_t path = region ? region - 1 : NONE;

    while (path != NONE && map_find(&regions->timers, map_pair(thread, path)) == NONE)
        path = regions->profile->region_paths.items[path].parent;
    return path == NONE ? 0 : path + 1;
}

void regions_add_notes(const struct regions *regions)
{
    struct profile *profile = regions->profile;
    uint64_t open_calls = 0;

    if (regions->untimed_images)
        profile_add_note(profile, "region_clock",
                         "The regions of %u process(es) have no times: the rate of their clock is "
                         "lost.",
                         regions->untimed_images);
    VEC_EACH(timer, &profile->region_timers)
        open_calls += timer->open_calls;
    if (open_calls)
        profile_add_note(profile, "open_regions",
                         "%" PRIu64 " region call(s) never ended; marked 'open', they are timed up "
                         "to the last that was seen of their process.",
                         open_calls);
    for (size_t i = 0; i < regions->slips.count && i < MOST_SLIP_NOTES; i++)
        profile_add_note(profile, "region_slip", "Region '%.*s' %s.", LONGEST_NOTED_NAME,
                         regions->slips.items[i].name, raw_slip_text(regions->slips.items[i].kind));
    if (regions->slips.count > MOST_SLIP_NOTES)
        profile_add_note(profile, "region_slip", "There were %zu more such slips with regions.",
                         regions->slips.count - MOST_SLIP_NOTES);
}

void regions_free(struct regions *regions)
{
    bytes_map_free(&regions->name_numbers);
    VEC_FREE(&regions->names);
    map_free(&regions->numbers);
    map_free(&regions->paths);
    map_free(&regions->timers);
    map_free(&regions->known_slips);
    VEC_FREE(&regions->slips);
    VEC_FREE(&regions->nodes);
}
