/* An MPI rank that the others wait for. */
#include "tool/views/columns.h"
#include "tool/views/findings/inquiry.h"
#include "tool/views/lateness.h"

#include <math.h>

/* What the late rank's busiest thread did off its CPU, as far as that explains the delay. */
static const char *describe_absence(const struct inquiry *inquiry, const struct balance *balance,
                                    struct claim *claim)
{
    const struct profile *profile = inquiry->profile;
    double delay_ns =
        (double)(balance->times[balance->busiest].useful_ns - balance->mean_useful_ns);
    const struct wait_total *longest = NULL;
    uint32_t thread = NONE;

    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (balance->list.place_of_thread[i] == balance->busiest &&
            (thread == NONE ||
             profile->threads.items[i].cpu_ns > profile->threads.items[thread].cpu_ns))
            thread = i;
    VEC_EACH(wait, &profile->waits)
        if (wait->thread == thread && (!longest || wait->blocked_ns > longest->blocked_ns))
            longest = wait;
    double queued_ns = thread == NONE ? 0 : (double)inquiry->split.threads[thread].ns[WALL_QUEUED];
    double blocked_ns = longest ? (double)longest->blocked_ns : 0;

    if (longest && blocked_ns >= fmin(delay_ns, fmax(queued_ns, delay_ns / 2))) {
        claim->place = inquiry_caller(inquiry, longest->stack);
        return arena_format(&inquiry->findings->text, ": it %s for %s%s%s%s%s",
                            longest->kind == WAIT_SLEEP ? "sleeps" : "is blocked",
                            time_text(blocked_ns).text, *longest->call ? " in " : "", longest->call,
                            longest->stack == NONE ? "" : ", called by ",
                            longest->stack == NONE ? "" : inquiry_place(inquiry, claim->place));
    }
    if (queued_ns < delay_ns / 2)
        return "";
    claim->remedy = "A CPU of its own";
    return arena_format(&inquiry->findings->text, ": it waits %s for a CPU",
                        time_text(queued_ns).text);
}

static const char *describe_computing(const struct inquiry *inquiry, const struct lateness *late,
                                      size_t ranks)
{
    return arena_format(
        &inquiry->findings->text, "; it has %s more CPU time than the other%s in %s%s%s",
        number_duration(late->extra_cpu_ns).text, ranks > 2 ? "s" : "",
        inquiry_name(inquiry, late->function), late->caller == NONE ? "" : ", called by ",
        late->caller == NONE ? "" : inquiry_name(inquiry, late->caller));
}

/* Ranks may be late by turns, so even shares can save more than the lead of the busiest. */
static void judge(const struct inquiry *inquiry, const struct balance *balance)
{
    struct lateness late = lateness_of(inquiry->selection, balance);
    const struct rank *rank = balance->list.ranks.items[balance->busiest];
    uint64_t useful_ns = balance->times[balance->busiest].useful_ns;
    bool names_host = rank_list_count_hosts(inquiry->selection) > 1;
    struct claim claim = {
        "rank_imbalance", "Even shares", (double)balance->run_ns - (double)balance->mean_useful_ns,
        late.cause == LATE_COMPUTING ? definition_of(inquiry->profile, late.function) : NO_PLACE,
        0};

    if (late.cause != LATE_COMPUTING && late.cause != LATE_OFF_CPU)
        return;
    const char *cause = late.cause == LATE_COMPUTING
                            ? describe_computing(inquiry, &late, balance->list.ranks.count)
                            : arena_format(&inquiry->findings->text, ", but computes little more%s",
                                           describe_absence(inquiry, balance, &claim));

    inquiry_report(inquiry, claim, "Rank %u%s%s is late, with %s outside MPI to a mean of %s%s",
                   rank->number, names_host ? " on " : "", names_host ? rank->host : "",
                   number_duration(useful_ns).text, number_duration(balance->mean_useful_ns).text,
                   cause);
}

void find_late_rank(const struct inquiry *inquiry)
{
    if (!inquiry->selection->rank_count)
        return;
    struct balance balance = balance_of(inquiry->selection);

    if (balance.run_ns)
        judge(inquiry, &balance);
    balance_free(&balance);
}
