/* Threads that start together in one function, and get unequal work. */
#include "tool/views/columns.h"
#include "tool/views/findings/teams.h"

#include <math.h>

#define GOOD_BALANCE 0.75 /* the mean over the greatest, in CPU time */
#define EQUAL_LENGTH 0.9  /* the same in runnable time, which others' load blurs */
#define BUSY_SHARE 0.7    /* of the busiest thread's life */
#define START_SHARE 0.25  /* of that life, within which all start */

/* Threads that share work as they go get unequal CPU time on a busy machine, but are runnable
 * equally long; those with equal work do the opposite. So both times must be uneven. */
static void judge(const struct inquiry *inquiry, const struct team *team)
{
    const struct wall_parts *busiest = &inquiry->split.threads[team->busiest];
    double most_ns = (double)wall_working_ns(busiest), life_ns = (double)wall_life_ns(busiest);
    double runnable_ns = (double)wall_runnable_ns(busiest);
    double even_ns = team->working_ns / fmin(team->size, fmax(1, inquiry->profile->run.cpus));
    struct claim claim = {"thread_imbalance", "Even shares",
                          (double)(team->last_end_ns - team->first_start_ns) - even_ns,
                          definition_of(inquiry->profile, team->entry), 0};

    if (team->working_ns / team->size > GOOD_BALANCE * most_ns ||
        team->runnable_ns / team->size > EQUAL_LENGTH * runnable_ns ||
        runnable_ns < BUSY_SHARE * life_ns ||
        (double)(team->last_start_ns - team->first_start_ns) > START_SHARE * life_ns ||
        !inquiry_is_notable(inquiry, most_ns - even_ns))
        return;
    inquiry_report(inquiry, claim,
                   "The %s threads of %s are imbalanced: thread %d computes for %s, the mean one "
                   "for %s",
                   number_count(team->size).text, inquiry_name(inquiry, team->entry),
                   inquiry->profile->threads.items[team->busiest].tid, time_text(most_ns).text,
                   time_text(team->working_ns / team->size).text);
}

void find_uneven_threads(const struct inquiry *inquiry)
{
    struct teams teams = teams_find(inquiry);
    size_t before = inquiry->findings->list.count;

    for (size_t i = 0; i < teams.list.count && inquiry->findings->list.count == before; i++)
        judge(inquiry, &teams.list.items[i]);
    teams_free(&teams);
}
