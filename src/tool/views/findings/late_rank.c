/* An MPI rank that the others wait for. */
#include "tool/views/columns.h"
#include "tool/views/findings/inquiry.h"
#include "tool/views/lateness.h"

static const char *describe_cause(const struct inquiry *inquiry, const struct lateness *late,
                                  size_t ranks)
{
    if (late->cause != LATE_COMPUTING)
        return ", but computes little more: it sleeps, or waits for I/O or a CPU";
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

    if (late.cause == LATE_COMPUTING || late.cause == LATE_OFF_CPU)
        inquiry_report(inquiry, claim, "Rank %u%s%s is late, with %s outside MPI to a mean of %s%s",
                       rank->number, names_host ? " on " : "", names_host ? rank->host : "",
                       number_duration(useful_ns).text,
                       number_duration(balance->mean_useful_ns).text,
                       describe_cause(inquiry, &late, balance->list.ranks.count));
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
