/* After a merge, every message arrives later than it was sent. */
#include "tool/result/merge.h"
#include "tool/result/timeline.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { RANKS = 4, MESSAGES = 20000, FLIGHT_NS = 300, GAP_NS = 5000, MS = 1000000 };

struct rank_clock {
    const char *host;
    int64_t start_ns, real_error_ns, offset_ns;
    int64_t drift_ns; /* for each message */
};

/* Message i goes from rank i to the next, and its send outlasts its receive. */
static struct profile ring_part(uint32_t number, struct rank_clock clock)
{
    const int64_t base_ns = 1000LL * MS;
    struct profile part = {.job.size = RANKS, .run = {.host = clock.host, .is_traced = true}};
    struct timeline_writer writer = {0};

    part.run.start_unix_ns = (uint64_t)(base_ns + clock.start_ns + clock.real_error_ns);
    part.run.start_clock_ns = (uint64_t)(base_ns + clock.start_ns + clock.offset_ns);
    VEC_PUSH(&part.ranks,
             (struct rank){.number = number, .host = clock.host, .state = RANK_UNMEASURED});
    VEC_PUSH(&part.processes, (struct process){.pid = (int32_t)number + 1, .rank = 0});
    VEC_PUSH(&part.threads, (struct thread){0});
    for (uint32_t i = 0; i < MESSAGES; i++) {
        bool is_send = i % RANKS == number;
        uint64_t sent_ns = (uint64_t)(100LL * MS + i * (GAP_NS + clock.drift_ns) - clock.start_ns);
        struct timeline_event event = {.start_ns = is_send ? sent_ns : sent_ns - 900,
                                       .end_ns = sent_ns + (is_send ? 900 : FLIGHT_NS)};

        if (!is_send && (i + 1) % RANKS != number)
            continue;
        timeline_write(&writer, &part, &event, "call");
        event.kind = is_send ? TIMELINE_SEND : TIMELINE_RECEIVE;
        event.start_ns = event.end_ns;
        event.value = UINT64_MAX - i;
        timeline_write(&writer, &part, &event, "call");
    }
    timeline_finish(&writer, &part, 0);
    return part;
}

struct outcome {
    int64_t shortest_ns, longest_ns;
    size_t backwards, noted;
    int64_t offsets_ns[RANKS];
};

static void measure_flights(const struct profile *whole, struct outcome *outcome)
{
    static int64_t flights[MESSAGES];
    struct timeline_reader reader = {0};

    memset(flights, 0, sizeof flights);
    VEC_EACH(block, &whole->timeline) {
        assert_true(timeline_read(&reader, block));
        VEC_EACH(event, &reader.events)
            if (event->kind != TIMELINE_SLICE)
                flights[UINT64_MAX - event->value] += event->kind == TIMELINE_SEND
                                                          ? 900 - (int64_t)event->end_ns
                                                          : (int64_t)event->end_ns;
    }
    for (const int64_t *flight = flights; flight < flights + MESSAGES; flight++) {
        outcome->shortest_ns = *flight < outcome->shortest_ns ? *flight : outcome->shortest_ns;
        outcome->longest_ns = *flight > outcome->longest_ns ? *flight : outcome->longest_ns;
        outcome->backwards += *flight <= 0;
    }
    timeline_reader_free(&reader);
}

static struct outcome merge_ring(const struct rank_clock *clocks)
{
    struct outcome outcome = {.shortest_ns = INT64_MAX};
    struct profile whole = {0};
    struct merge *merge = merge_begin(&whole);
    struct error error;

    for (uint32_t i = RANKS; i-- > 0;) {
        struct profile part = ring_part(i, clocks[i]);

        if (merge_add(merge, &part, "part", &error))
            fail_msg("%s", error.message);
        profile_free(&part);
    }
    merge_finish(merge);
    measure_flights(&whole, &outcome);
    VEC_EACH(rank, &whole.ranks)
        outcome.offsets_ns[rank->number] = rank->clock_offset_ns;
    VEC_EACH(note, &whole.notes)
        if (strcmp(note->kind, "drifting_clocks") == 0)
            outcome.noted = strtoul(strpbrk(note->text, "0123456789"), NULL, 10);
    profile_free(&whole);
    return outcome;
}

static void ranks_of_one_host_are_aligned_to_the_nanosecond(void **state)
{
    const struct rank_clock clocks[RANKS] = {{"near", .start_ns = 1},
                                             {"near", .start_ns = 2 * MS + 999},
                                             {"near", .start_ns = 0, .real_error_ns = 70},
                                             {"near", .start_ns = 5 * MS + 500}};
    struct outcome outcome = merge_ring(clocks);

    (void)state;
    assert_int_equal(outcome.shortest_ns, FLIGHT_NS);
    assert_int_equal(outcome.longest_ns, FLIGHT_NS);
    assert_memory_equal(outcome.offsets_ns, (int64_t[RANKS]){0}, sizeof outcome.offsets_ns);
}

static void messages_correct_a_wrong_real_time(void **state)
{
    (void)state;
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        const struct rank_clock clocks[RANKS] = {
            {"near", .start_ns = 0},
            {"far", 777, sign * 3 * MS, .offset_ns = 9000LL * MS},
            {"far", MS, sign * 3 * MS, .offset_ns = 9000LL * MS},
            {"near", 5, .real_error_ns = sign * -40 * MS}}; /* its real time was set meanwhile */
        struct outcome outcome = merge_ring(clocks);

        assert_int_equal(outcome.backwards + outcome.noted, 0);
        assert_int_equal(outcome.offsets_ns[1], outcome.offsets_ns[2]);
        for (size_t i = 0; i < RANKS; i++)
            assert_true(llabs(outcome.offsets_ns[i] - clocks[i].offset_ns) < 3LL * FLIGHT_NS);
    }
}

static void arrows_that_drift_takes_are_counted(void **state)
{
    const struct rank_clock clocks[RANKS] = {{"near", .start_ns = 0},
                                             {"near", .start_ns = 0},
                                             {"far", .real_error_ns = 3LL * MS, .drift_ns = 1},
                                             {"far", .real_error_ns = 3LL * MS, .drift_ns = 1}};
    struct outcome outcome = merge_ring(clocks);

    (void)state;
    assert_true(outcome.backwards > 0);
    assert_int_equal(outcome.noted, outcome.backwards);
    assert_true(outcome.shortest_ns > -MESSAGES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_of_one_host_are_aligned_to_the_nanosecond),
        cmocka_unit_test(messages_correct_a_wrong_real_time),
        cmocka_unit_test(arrows_that_drift_takes_are_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
