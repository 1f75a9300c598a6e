#include "tool/result/count_totals.h"

void count_total_add(struct count_total *total, const struct profile *profile,
                     const struct count *count)
{
    if (count->flags & COUNT_MISSING) {
        total->missing++;
        total->flags |= COUNT_INCOMPLETE;
        return;
    }
    total->is_shared |= profile->events.items[count->event].is_process_wide && total->known &&
                        total->thread != count->thread;
    total->thread = count->thread;
    total->known++;
    total->flags |= count->flags;
    figure_add(&total->whole, (uint64_t)count->whole);
    total->real += count->real;
}
