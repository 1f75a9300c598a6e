/* What a reader must know to judge a recording. */
#include "tool/ingest/state.h"

#include <string.h>

static void note_miss(struct profile *profile, const struct raw_miss *miss)
{
    int width = (int)sizeof miss->program;
    const char *why = NULL;

    switch ((uint32_t)miss->cause) {
    case RAW_MISS_STATIC:
        why = "it is linked statically; link it dynamically";
        break;
    case RAW_MISS_SETUID:
        why = "it runs with other privileges (setuid, setgid or capabilities)";
        break;
    case RAW_MISS_FOREIGN:
        why = "it is not a 64-bit glibc program for this CPU";
        break;
    case RAW_MISS_NO_ACCESS:
        why = "it could not reach sonde's files, as after a change of user or root";
        break;
    case RAW_MISS_SECCOMP:
        profile_add_note(profile, "not_recorded",
                         "%.*s was recorded only until it installed a seccomp filter that forbids "
                         "sonde's system calls.",
                         width, miss->program);
        return;
    case RAW_MISS_NO_CLOCK:
        profile_add_note(profile, "not_recorded",
                         "%.*s was recorded only until it forbade the time-stamp counter, which "
                         "sonde's clocks read.",
                         width, miss->program);
        return;
    case RAW_MISS_NO_STREAM:
        profile_add_note(profile, "not_recorded",
                         "%.*s was not recorded: its raw data found no room (%s).", width,
                         miss->program, strerror(miss->error));
        return;
    default:
        return;
    }
    profile_add_note(profile, "not_recorded", "%.*s was not recorded: %s.", width, miss->program,
                     why);
}

static bool is_same_miss(const struct raw_miss *a, const struct raw_miss *b)
{
    return a->cause == b->cause && strncmp(a->program, b->program, sizeof a->program) == 0;
}

static void note_misses(struct profile *profile, const struct raw_run *run)
{
    uint32_t count = run->miss_count;

    profile_add_drop(profile, "unrecorded_processes", count);
    for (uint32_t i = 0; i < count && i < RAW_NAMED_MISSES; i++) {
        uint32_t same = 0;
        while (same < i && !is_same_miss(&run->misses[same], &run->misses[i]))
            same++;
        if (same == i)
            note_miss(profile, &run->misses[i]);
    }
}

static void note_drops(const struct ingest *ingest)
{
    static const struct {
        const char *cause, *text;
    } drops[RAW_DROPS] = {
        [RAW_DROP_NO_SPACE] = {"no_space",
                               "The raw data ran out of space (a full disk, a file-size limit or "
                               "--max-raw), so later samples are lost. SONDE_TMPDIR moves it."},
        [RAW_DROP_TOTALS] =
            {"totals", "Totals are too low: threads, regions, waits and calls that first came "
                       "after the raw data ran out of space (see --max-raw) are lacking."},
        [RAW_DROP_BLOCKED] = {"signal_blocked",
                              "Some threads could not be sampled while they had all signals blocked"
                              " by a raw system call, or ran on a small alternate stack."},
        [RAW_DROP_NO_TIMER] = {"threads_without_timer",
                               "Some threads had no timer, for want of queued signals, of which "
                               "sonde takes a sixteenth; raise `ulimit -i`."},
        [RAW_DROP_NO_MEMORY] = {"threads_without_memory",
                                "Some threads were not recorded, for want of address space, of "
                                "which sonde takes a sixteenth; see `ulimit -v`."},
        [RAW_DROP_HEAP] =
            {"heap_allocations",
             "The heap's figures lack some allocations, for want of memory or space."},
        [RAW_DROP_TRACE] = {DROP_TRACE_EVENTS,
                            "The timeline lacks events, which found no room (see --max-raw). "
                            "Totals still count them."},
    };

    for (int i = 0; i < RAW_DROPS; i++) {
        profile_add_drop(ingest->profile, drops[i].cause, ingest->drops[i]);
        if (ingest->drops[i])
            profile_add_note(ingest->profile, drops[i].cause, "%s", drops[i].text);
    }
}

/* Short threads never get a perf event, but they start at random moments between the ticks. */
static bool is_mostly_on_timer(const struct ingest *ingest)
{
    enum { SETTLED_TICKS = 25 };
    uint64_t timer_ns = 0;

    VEC_EACH(thread, &ingest->profile->threads)
        if (thread->triggers == TRIGGER_TIMER && thread->cpu_ns > SETTLED_TICKS * ingest->tick_ns)
            timer_ns += thread->cpu_ns;
    return timer_ns > ingest->profile->run.cpu_ns / 10;
}

static void note_timer(const struct ingest *ingest)
{
    uint32_t state = ingest->run->perf_state;

    if (!ingest->tick_ns ||
        !(state == RAW_PERF_REFUSED || state == RAW_PERF_UNWANTED || is_mostly_on_timer(ingest)))
        return;
    profile_add_note(ingest->profile, "timer_trigger",
                     "%s on the scheduler's tick, at most %.0f Hz: work that repeats in step with "
                     "the tick is misjudged.",
                     state == RAW_PERF_UNWANTED ? "Samples came"
                     : state == RAW_PERF_REFUSED
                         ? "perf is refused here, so samples came"
                         : "Some threads had no perf event, so their samples came",
                     1e9 / (double)ingest->tick_ns);
}

static void note_unseen_io(const struct ingest *ingest)
{
    /* For each process: the loader, libc and sonde read files of their own. */
    enum { OWN_READ_BYTES = 1 << 20, OWN_WRITTEN_BYTES = 1 << 10, PER_THREAD_BYTES = 1 << 10 };
    const struct raw_run *run = ingest->run;
    struct profile *profile = ingest->profile;
    double written = 0, moved = 0, processes = (double)profile->processes.count;

    VEC_EACH(wait, &profile->waits) {
        moved += (double)wait->bytes;
        written += wait->kind == WAIT_WRITE ? (double)wait->bytes : 0;
    }
    if (run->finished && !run->counts_exactly &&
        ((double)run->io.written_bytes > 1.01 * written + OWN_WRITTEN_BYTES * processes ||
         (double)run->io.read_bytes > 1.05 * moved + OWN_READ_BYTES * processes +
                                          PER_THREAD_BYTES * (double)profile->threads.count))
        profile_add_note(profile, NOTE_UNSEEN_IO,
                         "The kernel saw more bytes read or written than the C library's calls "
                         "moved, so the io view lacks some.");
}

void ingest_add_notes(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;

    note_misses(profile, ingest->run);
    note_drops(ingest);
    note_unseen_io(ingest);
    profile_add_drop(profile, "damaged_streams", ingest->damaged_streams);
    if (ingest->damaged_streams)
        profile_add_note(profile, "damaged_streams",
                         "The raw data of %u process(es) is cut off or damaged; all that could be "
                         "read is here.",
                         ingest->damaged_streams);
    profile_add_drop(profile, "cut_stacks", ingest->cut_stacks);
    if (ingest->cut_stacks)
        profile_add_note(profile, "cut_stacks",
                         "Stacks deeper than %d frames keep their two ends; [frames omitted] "
                         "stands for the rest.",
                         RAW_MAX_DEPTH);
    note_timer(ingest);
    if (ingest->is_translated)
        profile_add_note(profile, NOTE_PERTURBED,
                         "Times are perturbed: the program ran translated, for exact counts, which "
                         "slows some code more than other. Take times from a run without them.");
}
