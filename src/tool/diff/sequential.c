#include "tool/diff/sequential.h"

#include "common/base/alloc.h"

#include <math.h>
#include <stdbool.h>

/* By Ville's inequality, fair bets ever multiply a stake by this with a chance of 1 in 40. */
enum { CONVINCING_GAIN = 40 };

void series_add(struct series *series, double value)
{
    size_t place = series->sorted.count;

    VEC_PUSH(&series->sorted, value);
    for (; place && series->sorted.items[place - 1] > value; place--)
        series->sorted.items[place] = series->sorted.items[place - 1];
    series->sorted.items[place] = value;
}

double series_median(const struct series *series)
{
    size_t count = series->sorted.count;

    return (series->sorted.items[(count - 1) / 2] + series->sorted.items[count / 2]) / 2;
}

/* Whether so many values on one side of a point show that the median is on that side. The stake
 * is shared by bets on several chances of that side, so faint and plain changes both show. */
static bool is_convincing(size_t wins, size_t count)
{
    static const double chances[] = {0.56, 0.65, 0.77, 0.9, 0.99};
    const size_t bets = COUNT_OF(chances);
    double gain = 0;

    for (size_t i = 0; i < bets; i++)
        gain += exp((double)wins * log(2 * chances[i]) +
                    (double)(count - wins) * log(2 * (1 - chances[i])));
    return gain / (double)bets >= CONVINCING_GAIN;
}

size_t series_least_count(void)
{
    size_t count = 1;

    while (!is_convincing(count, count))
        count++;
    return count;
}

struct interval series_interval(const struct series *series)
{
    size_t count = series->sorted.count, too_few = count / 2, enough = count;

    if (!is_convincing(count, count))
        return (struct interval){0, series_median(series), INFINITY};
    while (enough - too_few > 1) {
        size_t wins = (too_few + enough) / 2;

        *(is_convincing(wins, count) ? &enough : &too_few) = wins;
    }
    return (struct interval){series->sorted.items[count - enough], series_median(series),
                             series->sorted.items[enough - 1]};
}

enum verdict verdict_of(struct interval ratio, double limit)
{
    if (ratio.low > limit)
        return VERDICT_SLOWER;
    return ratio.high <= limit ? VERDICT_NOT_SLOWER : VERDICT_UNDECIDED;
}
