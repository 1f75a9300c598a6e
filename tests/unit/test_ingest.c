/* How samples are weighted and the accounts settled, on streams with known answers. */
#include "common/stream/wait_record.h"
#include "raw_fixture.h"
#include "tool/ingest/ingest.h"

#include <string.h>

/* The stacks here are one frame deep, and the frame's address tells the work. */
enum work { WORK_A = 0x100, WORK_B = 0x200, WORK_SPAWN = 0x300 };

static struct raw_header *add_process(struct raw_fixture *raw, int pid, int parent)
{
    struct raw_header *header = add_image(raw, pid, 1 << 24);

    header->parent_pid = parent;
    stream_define_object(&raw->stream, &(struct raw_object){.number = 1}, "/no/such/file", NULL);
    return header;
}

static void *add_event(struct raw_fixture *raw, enum raw_type type, size_t size, uint32_t owner,
                       uint64_t work)
{
    raw_frame frame = raw_frame_make(1, work);
    void *record =
        lane_append(&raw->lane, &(struct lane_event){type, size, owner, &frame, work != 0});

    lane_commit(&raw->lane);
    return record;
}

static struct raw_thread *add_thread(struct raw_fixture *raw, uint32_t number, uint64_t cpu_ns)
{
    struct raw_thread *account = add_event(raw, RAW_THREAD, sizeof *account, number, 0);

    account->tid = (int32_t)number;
    account->cpu_ns = cpu_ns;
    return account;
}

static struct raw_thread *add_child(struct raw_fixture *raw, uint32_t number, uint64_t cpu_ns,
                                    enum work routine)
{
    struct raw_spawn *spawn = add_event(raw, RAW_SPAWN, sizeof *spawn, 1, WORK_SPAWN);

    spawn->thread = number;
    spawn->routine = raw_frame_make(1, routine);
    struct raw_thread *account = add_thread(raw, number, cpu_ns);
    account->has_ended = true;
    return account;
}

static struct raw_sample *add_sample(struct raw_fixture *raw, uint32_t owner, enum work work,
                                     uint64_t clock_ns)
{
    struct raw_sample *sample = add_event(raw, RAW_SAMPLE, sizeof *sample, owner, work);

    sample->weight_ns = TICK_NS;
    sample->clock_ns = clock_ns;
    return sample;
}

/* Ticks `gap_ns` apart, after `clock_ns`; returns the clock at the last. */
static uint64_t add_ticks(struct raw_fixture *raw, uint32_t owner, enum work work, int count,
                          uint64_t clock_ns, uint64_t gap_ns)
{
    while (count--)
        add_sample(raw, owner, work, clock_ns += gap_ns);
    return clock_ns;
}

static void add_samples(struct raw_fixture *raw, uint32_t owner, enum work work, int count)
{
    add_ticks(raw, owner, work, count, 0, TICK_NS);
}

static void add_perf_samples(struct raw_fixture *raw, uint32_t owner, enum work work, int count)
{
    while (count--)
        add_sample(raw, owner, work, 0)->by_perf = true;
}

static struct profile *ingested(struct raw_fixture *raw)
{
    static struct profile profile;
    uint64_t sum_ns = 0;

    profile_free(&profile);
    ingest_run(raw->folder.file, raw->folder.run, &(struct ingest_options){0}, &profile);
    uint64_t *by_thread = alloc_array(profile.threads.count, sizeof *by_thread);
    VEC_EACH(sample, &profile.samples) {
        sum_ns += sample->weight_ns;
        if (sample->thread != NONE)
            by_thread[sample->thread] += sample->weight_ns;
    }
    assert_int_equal(sum_ns, profile.run.cpu_ns);
    for (size_t i = 1; i < profile.threads.count; i++)
        assert_int_equal(by_thread[i], profile.threads.items[i].cpu_ns);
    free(by_thread);
    return &profile;
}

/* The microseconds at a work's address, or else under a bracketed name. */
static uint64_t micros(const struct profile *profile, uint64_t work, const char *name)
{
    uint64_t sum_ns = 0;

    VEC_EACH(sample, &profile->samples) {
        const struct location *leaf =
            &profile->locations.items[profile->stacks.items[sample->stack].location];
        uint32_t function = profile->frames.items[leaf->first_frame].function;
        if (name ? strcmp(profile->functions.items[function].name, name) == 0
                 : leaf->address == work)
            sum_ns += sample->weight_ns;
    }
    return (sum_ns + 500) / 1000;
}

static void samples_are_weighed_by_the_time_around_them(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 896 * MS);
    uint64_t clock_ns = add_ticks(*state, 1, WORK_A, 32, 0, 4 * TICK_NS);
    add_ticks(*state, 1, WORK_B, 96, clock_ns, TICK_NS);
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 512000);
    assert_int_equal(micros(profile, WORK_B, NULL), 384000);
}

static void a_stretch_without_ticks_is_unplaced(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 1000 * MS);
    uint64_t clock_ns = add_ticks(*state, 1, WORK_A, 100, 0, TICK_NS);
    add_ticks(*state, 1, WORK_B, 100, clock_ns + 200 * MS, TICK_NS);
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 404000);
    assert_int_equal(micros(profile, WORK_B, NULL), 404000);
    assert_int_equal(micros(profile, 0, "[not sampled]"), 192000);
}

static void time_in_the_kernel_is_not_spread_over_user_mode(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 1000 * MS);
    add_perf_samples(*state, 1, WORK_A, 200);
    add_ticks(*state, 1, WORK_B, 10, 0, 2 * TICK_NS);
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 800000);
    assert_int_equal(micros(profile, WORK_B, NULL), 84000);
    assert_int_equal(micros(profile, 0, "[not sampled]"), 116000);
}

/* Of 250 periods, one in `every` is missed, and `ticks` ticks in the kernel come in the middle. */
static const struct profile *with_missed_periods(struct raw_fixture *raw, int every, int ticks)
{
    uint64_t missed_ns = 0;

    add_process(raw, 1, 0);
    add_thread(raw, 1, 250 * TICK_NS);
    for (int i = 1; i <= 250; i++) {
        if (i % every == 1)
            missed_ns += TICK_NS;
        else
            add_sample(raw, 1, WORK_A, i * TICK_NS)->by_perf = true;
        if (i == 125)
            add_ticks(raw, 1, WORK_B, ticks, missed_ns, 0);
    }
    return ingested(raw);
}

static void a_lone_tick_does_not_stand_for_interrupts(void **state)
{
    const struct profile *profile = with_missed_periods(*state, 25, 1);

    assert_int_equal(micros(profile, WORK_B, NULL), 4000);
    assert_int_equal(micros(profile, WORK_A, NULL), 996000);
}

static void interrupts_go_to_the_code_that_they_met(void **state)
{
    assert_int_equal(micros(with_missed_periods(*state, 15, 0), WORK_A, NULL), 1000000);
}

static void dense_time_in_the_kernel_needs_ticks(void **state)
{
    assert_int_equal(micros(with_missed_periods(*state, 5, 0), 0, "[not sampled]"), 200000);
}

/* Two stretches of 500 ms. The first misses four periods, and the second meets four ticks. */
static void interrupts_stay_in_their_stretch(void **state)
{
    uint64_t missed_ns = 0;

    add_process(*state, 1, 0);
    add_thread(*state, 1, 250 * TICK_NS);
    for (int i = 1; i <= 250; i++) {
        enum work work = i <= 125 ? WORK_A : WORK_B;
        if (work == WORK_A && i % 25 == 10 && i < 100)
            missed_ns += TICK_NS;
        else
            add_sample(*state, 1, work, i * TICK_NS)->by_perf = true;
        if (work == WORK_B && i % 25 == 10 && i > 150)
            add_sample(*state, 1, work, missed_ns);
    }
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 500000);
    assert_int_equal(micros(profile, WORK_B, NULL), 500000);
}

static void ticks_at_one_age_speak_for_no_other(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 0);
    for (uint32_t i = 0; i < 600; i++) {
        add_child(*state, 2 + i, 6 * MS, WORK_A);
        add_sample(*state, 2 + i, WORK_B, 4 * MS + 1000);
    }
    const struct profile *profile = ingested(*state);
    /* One of the 16 ages into which four ticks are split. */
    assert_int_equal(micros(profile, WORK_B, NULL), 600 * 1000);
    assert_int_equal(micros(profile, 0, "[too short to sample]"), 600 * 5000);
}

/* Threads of 300 us, whose ticks are fair, and each reach the handler 120 us late. */
static void late_signals_leave_nothing_unplaced(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 0);
    for (uint32_t i = 0; i < 4000; i++) {
        bool has_tick = i % 40 < 3;
        uint64_t age_ns = i / 40 * 3000;
        add_child(*state, 2 + i, has_tick ? 420000 : 300000, WORK_A);
        if (has_tick)
            add_sample(*state, 2 + i, age_ns < 150000 ? WORK_A : WORK_B, age_ns + 120000);
    }
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, 0, "[too short to sample]"), 0);
    assert_in_range(micros(profile, WORK_A, NULL), 617000, 619000);
    assert_in_range(micros(profile, WORK_B, NULL), 617000, 619000);
}

/* Half of these threads have two ticks, so scaling each to its clock would favour the middle. */
static void short_threads_share_out_fairly(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 0);
    for (uint32_t i = 0; i < 640; i++) {
        add_child(*state, 2 + i, 6 * MS, WORK_A);
        for (uint64_t age_ns = i % 16 * 250000 + 1000; age_ns < 6 * MS; age_ns += TICK_NS)
            add_sample(*state, 2 + i, age_ns / (2 * MS) == 1 ? WORK_B : WORK_A, age_ns);
    }
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 640 * 4000);
    assert_int_equal(micros(profile, WORK_B, NULL), 640 * 2000);
}

static void time_that_sampling_missed_is_not_spread(void **state)
{
    add_process(*state, 1, 0);
    struct raw_thread *account = add_thread(*state, 1, 2000 * MS);
    account->blocked_ns = 300 * MS;
    account->no_space_ns = 200 * MS;
    add_samples(*state, 1, WORK_A, 100);
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 404000);
    assert_int_equal(micros(profile, 0, "[lost: signal blocked]"), 300000);
    assert_int_equal(micros(profile, 0, "[lost: no space]"), 200000);
    assert_int_equal(micros(profile, 0, "[not sampled]"), 1096000);
}

static void add_sleeps(struct raw_fixture *raw, enum work work, uint32_t number, uint64_t sleeps)
{
    struct raw_wait *wait = add_event(raw, RAW_WAIT, sizeof *wait + sizeof(uint64_t), 1, work);

    wait->number = number;
    wait->kind = WAIT_SLEEP;
    wait->calls = wait->sleeps = sleeps;
}

static void wakings_go_to_the_calls_that_slept(void **state)
{
    struct raw_fixture *raw = *state;
    raw_frame marker = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_WAKING);
    uint64_t under_a_ns = 0, under_b_ns = 0, unwrapped_ns = 0;

    add_process(raw, 1, 0);
    add_thread(raw, 1, 40 * TICK_NS)->sleeps = 1000;
    add_sleeps(raw, WORK_A, 1, 600);
    add_sleeps(raw, WORK_SPAWN, 2, 0);
    add_sleeps(raw, WORK_B, 3, 300);
    for (uint64_t i = 1; i <= 40; i++) {
        struct raw_sample *sample = lane_append(
            &raw->lane, &(struct lane_event){RAW_SAMPLE, sizeof *sample, 1, &marker, 1});
        sample->in_kernel = sample->by_perf = true;
        sample->weight_ns = TICK_NS;
        sample->clock_ns = i * TICK_NS;
        lane_commit(&raw->lane);
    }
    const struct profile *profile = ingested(raw);
    assert_int_equal(micros(profile, 0, "[waking up]"), 160000);
    VEC_EACH(sample, &profile->samples) {
        uint32_t caller = profile->stacks.items[sample->stack].parent;
        uint64_t work =
            caller == NONE
                ? 0
                : profile->locations.items[profile->stacks.items[caller].location].address;
        under_a_ns += work == WORK_A ? sample->weight_ns : 0;
        under_b_ns += work == WORK_B ? sample->weight_ns : 0;
        unwrapped_ns += caller == NONE ? sample->weight_ns : 0;
    }
    assert_int_equal((under_a_ns + 500) / 1000, 96000);
    assert_int_equal((under_b_ns + 500) / 1000, 48000);
    assert_int_equal((unwrapped_ns + 500) / 1000, 16000);
}

static void short_threads_borrow_only_from_their_like(void **state)
{
    struct raw_header *header = add_process(*state, 1, 0);

    add_thread(*state, 1, 0);
    for (uint32_t i = 0; i < 2000; i++) {
        add_child(*state, 2 + i, 200000, WORK_A);
        if (i % 20 == 0)
            add_sample(*state, 2 + i, i % 80 ? WORK_A : WORK_B, 100000);
    }
    add_child(*state, 5000, 700000, WORK_B);
    header->ending = RAW_ENDED_BY_EXIT;
    header->end_cpu_ns = 400 * MS + 700000 + 2001 * 10000;
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 300000);
    assert_int_equal(micros(profile, WORK_B, NULL), 100000);
    assert_int_equal(micros(profile, 0, "[too short to sample]"), 700);
    assert_int_equal(micros(profile, 0, "[thread exit]"), 20010);
    VEC_EACH(stack, &profile->stacks) {
        uint32_t frame = profile->locations.items[stack->location].first_frame;

        if (!strcmp(profile->functions.items[profile->frames.items[frame].function].name,
                    "[thread exit]"))
            assert_int_equal(stack->parent, NONE); /* not under the creator's functions */
    }
}

static void starting_short_threads_is_not_their_work(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 0);
    for (uint32_t i = 0; i < 2000; i++) {
        add_child(*state, 2 + i, 240000, WORK_A)->set_up_ns = 40000;
        if (i % 20 == 0)
            add_sample(*state, 2 + i, WORK_A, 100000);
    }
    const struct profile *profile = ingested(*state);
    assert_int_equal(micros(profile, WORK_A, NULL), 400000);
    assert_int_equal(micros(profile, 0, "[thread start]"), 80000);
}

static void a_thread_that_never_ran_is_not_listed(void **state)
{
    add_process(*state, 1, 0);
    add_thread(*state, 1, 40 * MS);
    ((struct raw_spawn *)add_event(*state, RAW_SPAWN, sizeof(struct raw_spawn), 1, WORK_SPAWN))
        ->thread = 2;
    add_child(*state, 3, 40 * MS, WORK_A);
    add_samples(*state, 3, WORK_A, 10);
    const struct profile *profile = ingested(*state);
    assert_int_equal(profile->threads.count, 2);
    assert_int_equal(profile->threads.items[1].tid, 3);
}

static void end_image(struct raw_header *header, enum raw_ending ending, int at_ms, int cpu_ms)
{
    header->ending = ending;
    header->end_ns = (uint64_t)at_ms * MS;
    header->end_cpu_ns = (uint64_t)cpu_ms * MS;
}

static void exec_and_daemons_count_once(void **state)
{
    struct raw_fixture *raw = *state;

    end_image(add_process(raw, 10, 1), RAW_ENDED_BY_EXEC, 100, 100);
    add_thread(raw, 1, 100 * MS);
    add_samples(raw, 1, WORK_A, 25);

    struct raw_header *second = add_process(raw, 10, 1);
    second->start_cpu_ns = 103 * MS;
    end_image(second, RAW_ENDED_BY_EXIT, 200, 203);
    add_thread(raw, 1, 100 * MS);
    add_samples(raw, 1, WORK_A, 25);

    struct raw_header *daemon = add_process(raw, 11, 10);
    daemon->origin = RAW_BY_FORK;
    end_image(daemon, RAW_ENDED_BY_EXIT, 300, 40);
    add_thread(raw, 1, 40 * MS);
    add_samples(raw, 1, WORK_B, 10);

    raw->folder.run->start_ns = 0;
    raw->folder.run->user_ns = 210 * MS;
    raw->folder.run->finished = true;
    const struct profile *profile = ingested(raw);
    assert_int_equal(profile->run.cpu_ns, 250 * MS);
    assert_int_equal(micros(profile, WORK_A, NULL), 200000);
    assert_int_equal(micros(profile, 0, "[program start-up]"), 3000);
    assert_int_equal(micros(profile, 0, "[program exit]"), 1000);
    assert_int_equal(micros(profile, 0, "[program exit, or not recorded]"), 6000);
}

static void an_exec_finds_its_process_among_namesakes(void **state)
{
    struct raw_fixture *raw = *state;

    end_image(add_process(raw, 1, 0), RAW_ENDED_BY_EXEC, 100, 100);
    add_thread(raw, 1, 100 * MS);
    add_samples(raw, 1, WORK_A, 25);

    struct raw_header *in_other_namespace = add_process(raw, 1, 0);
    in_other_namespace->origin = RAW_BY_FORK;
    end_image(in_other_namespace, RAW_ENDED_BY_EXIT, 300, 0);

    struct raw_header *second = add_process(raw, 1, 0);
    second->start_cpu_ns = 101 * MS;
    end_image(second, RAW_ENDED_BY_EXIT, 200, 101);
    add_thread(raw, 1, 0);
    assert_int_equal(ingested(raw)->run.cpu_ns, 101 * MS);
}

static void much_unseen_time_gets_a_note(void **state)
{
    struct raw_fixture *raw = *state;
    bool is_noted = false;

    add_process(raw, 1, 0);
    add_thread(raw, 1, 40 * MS);
    add_samples(raw, 1, WORK_A, 10);
    raw->folder.run->user_ns = 400 * MS;
    raw->folder.run->finished = true;
    const struct profile *profile = ingested(raw);
    VEC_EACH(note, &profile->notes)
        is_noted |= strcmp(note->kind, "unseen_time") == 0;
    assert_true(is_noted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RAW_TEST(samples_are_weighed_by_the_time_around_them),
        RAW_TEST(a_stretch_without_ticks_is_unplaced),
        RAW_TEST(time_in_the_kernel_is_not_spread_over_user_mode),
        RAW_TEST(a_lone_tick_does_not_stand_for_interrupts),
        RAW_TEST(interrupts_go_to_the_code_that_they_met),
        RAW_TEST(dense_time_in_the_kernel_needs_ticks),
        RAW_TEST(interrupts_stay_in_their_stretch),
        RAW_TEST(ticks_at_one_age_speak_for_no_other),
        RAW_TEST(late_signals_leave_nothing_unplaced),
        RAW_TEST(short_threads_share_out_fairly),
        RAW_TEST(time_that_sampling_missed_is_not_spread),
        RAW_TEST(wakings_go_to_the_calls_that_slept),
        RAW_TEST(short_threads_borrow_only_from_their_like),
        RAW_TEST(starting_short_threads_is_not_their_work),
        RAW_TEST(a_thread_that_never_ran_is_not_listed),
        RAW_TEST(much_unseen_time_gets_a_note),
        RAW_TEST(an_exec_finds_its_process_among_namesakes),
        RAW_TEST(exec_and_daemons_count_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
