#include "runtime/lifecycle/seccomp.h"

#include "common/base/syscall.h"
#include "runtime/lifecycle/process.h"
#include "runtime/lifecycle/system_calls_x86_64.h"

#include <linux/seccomp.h>

/* Bounds on the search of a filter, which count as harm when they are met. */
enum { MOST_STEPS = 1 << 16, MOST_OPEN_BRANCHES = 64 };

/* A place in a filter. The call's arguments are unknown, so tests of them go both ways. */
struct path {
    uint32_t next, value;
    bool is_known;
};

static bool is_harmless(uint32_t verdict, uint32_t call)
{
    static const uint32_t vital[] = {VITAL_SYSTEM_CALLS};
    uint32_t action = verdict & SECCOMP_RET_ACTION_FULL;

    for (size_t i = 0; i < sizeof vital / sizeof *vital; i++)
        if (action == SECCOMP_RET_ERRNO && call == vital[i])
            return false;
    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG || action == SECCOMP_RET_ERRNO;
}

static bool holds(const struct sock_filter *test, uint32_t value)
{
    switch (BPF_OP(test->code)) {
    case BPF_JEQ:
        return value == test->k;
    case BPF_JGT:
        return value > test->k;
    case BPF_JGE:
        return value >= test->k;
    default:
        return value & test->k;
    }
}

/* For an instruction that neither jumps nor returns. */
static void compute(struct path *path, const struct sock_filter *rule, uint32_t call)
{
    if (rule->code == (BPF_LD | BPF_W | BPF_ABS)) {
        path->is_known = rule->k < offsetof(struct seccomp_data, instruction_pointer);
        path->value = rule->k == offsetof(struct seccomp_data, nr) ? call : OWN_AUDIT_ARCH;
    } else if (rule->code == (BPF_ALU | BPF_AND | BPF_K)) {
        path->value &= rule->k;
    } else {
        path->is_known = false;
    }
}

static bool may_harm(const struct sock_fprog *filter, uint32_t call)
{
    struct path paths[MOST_OPEN_BRANCHES] = {{0}};
    size_t count = 1;

    for (int step = 0; count > 0; step++) {
        struct path *path = &paths[count - 1];
        if (step == MOST_STEPS || count == MOST_OPEN_BRANCHES || path->next >= filter->len)
            return true;
        const struct sock_filter *rule = &filter->filter[path->next++];
        if (BPF_CLASS(rule->code) == BPF_RET) {
            if (BPF_RVAL(rule->code) != BPF_K || !is_harmless(rule->k, call))
                return true;
            count--;
        } else if (BPF_CLASS(rule->code) != BPF_JMP) {
            compute(path, rule, call);
        } else if (BPF_OP(rule->code) == BPF_JA) {
            path->next += rule->k;
        } else if (path->is_known && BPF_SRC(rule->code) == BPF_K) {
            path->next += holds(rule, path->value) ? rule->jt : rule->jf;
        } else {
            paths[count] = *path;
            paths[count++].next += rule->jt;
            path->next += rule->jf;
        }
    }
    return false;
}

static bool may_harm_any(const struct sock_fprog *filter, const uint32_t *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!filter || may_harm(filter, calls[i]))
            return true;
    return false;
}

void seccomp_make_way(const struct sock_fprog *filter)
{
    static const uint32_t perf[] = {PERF_SYSTEM_CALLS}, aside[] = {ASIDE_SYSTEM_CALLS},
                          others[] = {OTHER_SYSTEM_CALLS};

    if (!recording.image || recording.is_abandoned)
        return;
    if (may_harm_any(filter, others, sizeof others / sizeof *others)) {
        recording_abandon(RAW_MISS_SECCOMP);
        return;
    }
    /* For the whole run, since the filter passes to children and across exec. */
    if (may_harm_any(filter, perf, sizeof perf / sizeof *perf))
        recording.run->is_perf_fatal = true;
    if (may_harm_any(filter, aside, sizeof aside / sizeof *aside))
        recording.run->is_clone_fatal = true;
    while (recording.image->risky_calls)
        SYSCALL(sched_yield);
}
