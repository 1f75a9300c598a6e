/* Weighs the samples of long threads. A sample by perf stands for its period. The rest of the
 * thread's clock is for the ticks to account for, and each window of it is shared out among the
 * ticks in that window. So no error outlasts a window.
 *
 * The kernel's interrupts take periods from perf too, here and there. Most follow a tick, so no
 * tick meets them. Where such scattered time is sparse, a tick stands for itself alone, and the
 * difference goes to the code that was interrupted. Ticks are then few and a window is long, so
 * each short span of it gains its own scattered time, and pays for its own ticks. */
#include "common/base/alloc.h"
#include "tool/ingest/weights.h"

#include <math.h>

/* In grains. */
enum {
    /* Long enough for equal shares to be fair to functions that take turns. */
    WINDOW = 16,
    /* Where samples by perf stand for this much beside it, a smaller one will do. */
    LONG_WINDOW = 64,
    LEAST_WINDOW = 4,
    /* Of samples by perf: enough to pay for the few ticks that fall among them. */
    SPAN = 8,
    /* Ticks that fall at random leave a gap so much longer than usual once in 60,000 times. */
    STARVED_GAP = 10,
    /* What the tick at each end of such a gap still stands for. */
    REACH = 1,
    /* Less than this, with no tick to place it, is within the grain of the samples by perf. */
    NOISE = 2,
};

enum {
    LENDERS = 32,
    /* Scattered time is sparse if samples by perf stand for this many times as much. */
    SPARSE = 10,
};

struct window {
    double perf_ns, ticks_ns; /* the weights of its samples as taken */
    double tick_time_ns;      /* what its ticks stand for; perf's errors can make it negative */
    double scattered_ns;      /* the part that lay between samples by perf, a grain at most each */
    double perf_time_ns;      /* what its samples by perf stand for, once it is closed */
    double debts_ns, shares_ns; /* of its spans */
};

struct span {
    uint32_t window;
    double perf_ns, scattered_ns;
    double debt_ns;  /* the weight of its ticks, less the gaps that were not scattered */
    double share_ns; /* of the window's time for samples by perf */
};

struct progress {
    uint32_t window, span;                /* the open ones */
    uint32_t tick_window;                 /* the last that has a tick, or NONE */
    double clock_ns;                      /* the ticks' clock, at the last one */
    double perf_ns;                       /* of all its samples by perf */
    double perf_clock_ns;                 /* the thread's clock at the last of those */
    double gap_perf_ns, gap_scattered_ns; /* since the last tick */
};

/* The latest ticks in the kernel of a pool's long threads. */
struct lenders {
    size_t samples[LENDERS];
    size_t count, next;
};

struct windows {
    struct weighing *weighing;
    VEC(struct window) all;
    VEC(struct span) spans;
    struct progress *threads;
    struct lenders **pools;
};

static void open_span(struct windows *windows, struct progress *progress)
{
    progress->span = (uint32_t)windows->spans.count;
    VEC_PUSH(&windows->spans, (struct span){.window = progress->window});
}

static struct window *open_window(struct windows *windows, struct progress *progress)
{
    progress->window = (uint32_t)windows->all.count;
    open_span(windows, progress);
    VEC_PUSH(&windows->all, (struct window){0});
    return VEC_LAST(&windows->all);
}

/* The last tick keeps its reach, and all but `kept_ns` more of the gap is unplaced. */
static void leave_gap(struct windows *windows, uint32_t thread, double gap_ns, uint64_t time_ns)
{
    const struct progress *progress = &windows->threads[thread];
    double reach_ns = progress->tick_window == NONE ? 0 : REACH * windows->weighing->grain_ns;

    if (reach_ns)
        windows->all.items[progress->tick_window].tick_time_ns += reach_ns;
    weighing_leave_unplaced(windows->weighing, thread, "[not sampled]", gap_ns - reach_ns, time_ns);
}

static void offer_to_lend(struct windows *windows, size_t index, uint32_t thread)
{
    struct lenders **pool = &windows->pools[windows->weighing->balances[thread].pool];

    if (!*pool)
        *pool = alloc_array(1, sizeof **pool);
    (*pool)->samples[(*pool)->count++ % LENDERS] = index;
}

static double if_sparse(double scattered_ns, double perf_ns)
{
    return scattered_ns > 0 && scattered_ns * SPARSE < perf_ns ? scattered_ns : 0;
}

/* Returns the sample's span. */
static uint32_t add_perf_sample(struct windows *windows, struct sample sample, double clock_ns)
{
    const double weight_ns = (double)sample.weight_ns;
    struct progress *progress = &windows->threads[sample.thread];
    struct window *window = &windows->all.items[progress->window];
    double missed_ns = clock_ns - progress->perf_clock_ns - weight_ns;

    if (windows->spans.items[progress->span].perf_ns >= SPAN * windows->weighing->grain_ns)
        open_span(windows, progress);
    struct span *span = &windows->spans.items[progress->span];

    if (fabs(missed_ns) <= windows->weighing->grain_ns) {
        window->scattered_ns += missed_ns;
        span->scattered_ns += missed_ns;
        progress->gap_scattered_ns += missed_ns;
    }
    window->perf_ns += weight_ns;
    span->perf_ns += weight_ns;
    progress->perf_ns += weight_ns;
    progress->gap_perf_ns += weight_ns;
    progress->perf_clock_ns = clock_ns;
    return progress->span;
}

/* Sparse time needs no tick, and stays in the open window. Returns the rest of the gap. */
static double close_gap(struct windows *windows, struct progress *progress, double gap_ns)
{
    double sparse_ns =
        fmin(if_sparse(progress->gap_scattered_ns, progress->gap_perf_ns), fmax(gap_ns, 0));

    windows->all.items[progress->window].tick_time_ns += sparse_ns;
    progress->gap_perf_ns = progress->gap_scattered_ns = 0;
    return gap_ns - sparse_ns;
}

/* Returns the tick's span. */
static uint32_t add_tick(struct windows *windows, struct sample tick, double clock_ns)
{
    const double grain_ns = windows->weighing->grain_ns, weight_ns = (double)tick.weight_ns;
    struct progress *progress = &windows->threads[tick.thread];
    struct window *window = &windows->all.items[progress->window];
    double long_gaps_ns = clock_ns - progress->clock_ns - progress->gap_scattered_ns;
    double gap_ns = close_gap(windows, progress, clock_ns - progress->clock_ns);

    /* The sample of a deep stack stands for many ticks, each of which may have come late. */
    if (gap_ns > 2 * weight_ns + (STARVED_GAP - 1) * grain_ns) {
        double kept_ns = weight_ns + REACH * grain_ns;
        leave_gap(windows, tick.thread, gap_ns - kept_ns, tick.time_ns);
        window = open_window(windows, progress);
        gap_ns = kept_ns;
    } else if (window->ticks_ns >= LEAST_WINDOW * grain_ns &&
               window->perf_ns >= LONG_WINDOW * grain_ns) {
        window = open_window(windows, progress);
    }
    uint32_t span = progress->span;

    windows->spans.items[span].debt_ns += weight_ns - long_gaps_ns;
    window->ticks_ns += weight_ns;
    window->tick_time_ns += gap_ns;
    progress->clock_ns = clock_ns;
    progress->tick_window = progress->window;
    if (fmax(window->ticks_ns, 4 * fabs(fmin(window->tick_time_ns, 0))) >= WINDOW * grain_ns ||
        window->tick_time_ns >= WINDOW * grain_ns)
        open_window(windows, progress);
    return span;
}

/* Afterwards each sample's clock holds the number of its span. */
static void fill_windows(struct windows *windows)
{
    const struct weighing *weighing = windows->weighing;
    struct ingest *ingest = weighing->ingest;

    for (size_t i = 0; i < weighing->sample_count; i++) {
        const struct sample sample = ingest->profile->samples.items[i];
        struct sample_clock *clock = &ingest->sample_clocks.items[i];
        if (weighing->balances[sample.thread].is_short)
            continue;
        if (clock->by_perf) {
            clock->ns = add_perf_sample(windows, sample, (double)clock->ns);
            continue;
        }
        clock->ns = add_tick(windows, sample, (double)clock->ns);
        if (sample.flags & SAMPLE_KERNEL)
            offer_to_lend(windows, i, sample.thread);
    }
}

/* The time after the thread's last tick. */
static void settle_tail(struct windows *windows, uint32_t thread)
{
    struct weighing *weighing = windows->weighing;
    const struct profile *profile = weighing->ingest->profile;
    struct progress *progress = &windows->threads[thread];
    const struct balance *balance = &weighing->balances[thread];
    struct window *last = &windows->all.items[progress->window];
    struct lenders *lenders = windows->pools[balance->pool];
    double tail_ns = close_gap(
        windows, progress, (double)balance->measured_ns - progress->perf_ns - progress->clock_ns);
    uint64_t end_ns = profile->threads.items[thread].end_ns;
    bool is_starved = tail_ns > (STARVED_GAP + 1) * weighing->grain_ns;

    if (!is_starved && progress->tick_window != NONE && (tail_ns > 0 || !last->perf_ns)) {
        windows->all.items[progress->tick_window].tick_time_ns += tail_ns;
    } else if (!is_starved && lenders && progress->perf_ns && tail_ns > weighing->period_ns) {
        size_t lender = lenders->samples[lenders->next++ % lenders->count % LENDERS];
        weighing_borrow(weighing, thread, profile->samples.items[lender], tail_ns);
    } else if (tail_ns > NOISE * weighing->grain_ns || !last->perf_ns) {
        leave_gap(windows, thread, tail_ns, end_ns);
    } else {
        last->tick_time_ns += tail_ns;
    }
}

static void close_window(struct window *window)
{
    double sparse_ns = if_sparse(window->scattered_ns, window->perf_ns);
    double nearest_ns = fmin(fmax(window->ticks_ns, window->tick_time_ns - sparse_ns),
                             window->tick_time_ns + sparse_ns);
    double tick_time_ns = window->ticks_ns ? fmax(nearest_ns, 0) : 0;

    window->perf_time_ns = fmax(window->perf_ns + window->tick_time_ns - tick_time_ns, 0);
    window->tick_time_ns = tick_time_ns;
}

static double share_of(const struct span *span, const struct window *window)
{
    if (!if_sparse(window->scattered_ns, window->perf_ns))
        return span->perf_ns;
    double given_to_ticks_ns = window->perf_ns + window->scattered_ns - window->perf_time_ns;
    double paid_ns = span->debt_ns > 0
                         ? span->debt_ns * fmin(fmax(given_to_ticks_ns, 0) / window->debts_ns, 1)
                         : 0;

    return fmax(span->perf_ns + span->scattered_ns - paid_ns, 0);
}

static void close_spans(struct windows *windows)
{
    VEC_EACH(span, &windows->spans)
        windows->all.items[span->window].debts_ns += fmax(span->debt_ns, 0);
    VEC_EACH(span, &windows->spans) {
        struct window *window = &windows->all.items[span->window];
        span->share_ns = share_of(span, window);
        window->shares_ns += span->share_ns;
    }
}

static double factor_of(const struct windows *windows, struct sample_clock clock)
{
    const struct span *span = &windows->spans.items[clock.ns];
    const struct window *window = &windows->all.items[span->window];

    if (!clock.by_perf)
        return window->ticks_ns ? window->tick_time_ns / window->ticks_ns : 0;
    return span->perf_ns && span->share_ns
               ? window->perf_time_ns * span->share_ns / window->shares_ns / span->perf_ns
               : 0;
}

void weigh_long_threads(struct weighing *weighing)
{
    struct ingest *ingest = weighing->ingest;
    struct profile *profile = ingest->profile;
    struct windows windows = {
        .weighing = weighing,
        .threads = alloc_array(profile->threads.count, sizeof *windows.threads),
        .pools = alloc_array(weighing->pool_count, sizeof(struct lenders *)),
    };

    VEC_PUSH(&windows.all, (struct window){0}); /* for short threads, which never use it */
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        windows.threads[thread].tick_window = NONE;
        if (!weighing->balances[thread].is_short)
            open_window(&windows, &windows.threads[thread]);
    }
    fill_windows(&windows);
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        if (!weighing->balances[thread].is_short)
            settle_tail(&windows, thread);
    VEC_EACH(window, &windows.all)
        close_window(window);
    close_spans(&windows);
    for (size_t i = 0; i < weighing->sample_count; i++) {
        struct sample *sample = &profile->samples.items[i];
        if (!weighing->balances[sample->thread].is_short)
            weighing_scale(sample, factor_of(&windows, ingest->sample_clocks.items[i]));
    }

    for (uint32_t pool = 0; pool < weighing->pool_count; pool++)
        free(windows.pools[pool]);
    free(windows.pools);
    free(windows.threads);
    VEC_FREE(&windows.spans);
    VEC_FREE(&windows.all);
}
