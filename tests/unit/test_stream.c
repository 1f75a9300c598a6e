/* The raw stream: what is written is read back, and no damage harms the reader or ingest. */
#include "common/stream/reader.h"
#include "random_profile.h"
#include "raw_fixture.h"
#include "tool/ingest/ingest.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WRITERS = 4 };

/* A sample's time is the seed of its stack, so the reader can check each one alone. */
static size_t stack_for(uint64_t seed, raw_frame *frames)
{
    size_t depth = 1 + random_below(&seed, seed % 500 ? 40 : RAW_MAX_DEPTH);
    size_t shared = random_below(&seed, depth + 1);

    for (size_t i = 0; i < depth; i++)
        frames[depth - 1 - i] = raw_frame_make(1, i < shared ? i : random_below(&seed, 3));
    return depth;
}

struct writer {
    struct stream *stream;
    uint32_t owner, wanted, written;
    raw_frame frames[RAW_MAX_DEPTH], last_stack[RAW_MAX_DEPTH];
};

static void *write_samples(void *context)
{
    struct writer *writer = context;
    struct lane lane = {.stream = writer->stream, .last_stack = writer->last_stack};

    for (uint32_t i = 0; i < writer->wanted; i++) {
        uint64_t seed = hash_number((uint64_t)writer->owner << 32 | i / 2) >> 24;
        struct raw_sample *sample = lane_append(
            &lane, &(struct lane_event){RAW_SAMPLE, sizeof *sample, writer->owner, writer->frames,
                                        stack_for(seed, writer->frames)});
        if (!sample)
            continue;
        sample->time_ns = seed;
        sample->weight_ns = writer->owner;
        lane_commit(&lane);
        writer->written++;
    }
    return NULL;
}

static uint32_t fill(struct stream *stream, uint32_t each)
{
    struct writer *writers = alloc_array(WRITERS, sizeof *writers);
    pthread_t threads[WRITERS];
    uint32_t written = 0;

    stream_define_object(stream, &(struct raw_object){.number = 1}, "/no/such/object", NULL);
    for (uint32_t i = 0; i < WRITERS; i++) {
        writers[i].stream = stream, writers[i].owner = i + 1, writers[i].wanted = each;
        assert_int_equal(pthread_create(&threads[i], NULL, write_samples, &writers[i]), 0);
    }
    for (uint32_t i = 0; i < WRITERS; i++) {
        pthread_join(threads[i], NULL);
        written += writers[i].written;
    }
    free(writers);
    return written;
}

struct tally {
    uint64_t samples, objects, no_space;
    raw_frame before[RAW_MAX_DEPTH];
};

static void take_header(void *context, const struct raw_header *header)
{
    ((struct tally *)context)->no_space = header->drops[RAW_DROP_NO_SPACE];
}

static void check_event(void *context, const struct stream_event *event)
{
    static raw_frame expected[RAW_MAX_DEPTH];
    struct tally *tally = context;
    const struct raw_sample *sample = (const void *)event->record;

    if (event->record->type == RAW_OBJECT) {
        assert_int_equal(tally->samples, 0);
        tally->objects++;
        return;
    }
    assert_int_equal(sample->weight_ns, event->owner);
    assert_int_equal(event->depth, stack_for(sample->time_ns, expected));
    for (size_t i = 0; i < event->depth; i++) {
        assert_true(event->frames[i] == expected[event->depth - 1 - i]);
        assert_true(i >= event->unchanged || event->frames[i] == tally->before[i]);
        tally->before[i] = event->frames[i];
    }
    tally->samples++;
}

static struct tally *read_back(const struct raw_fixture *raw, enum stream_state expected)
{
    static struct tally tally;
    struct stream_index index;

    memset(&tally, 0, sizeof tally);
    stream_index_make(&index, raw->folder.file, raw->folder.run);
    assert_int_equal(index.streams.count, 1);
    assert_int_equal(
        stream_read(&index, 0, &(struct stream_visitor){take_header, check_event, NULL, &tally}),
        expected);
    stream_index_free(&index);
    return &tally;
}

static void threads_write_and_let_go_of_full_chunks(void **state)
{
    struct raw_fixture *raw = *state;

    add_image(raw, 1, 1 << 30);
    assert_int_equal(fill(&raw->stream, 10000), WRITERS * 10000);
    assert_true(raw->stream.mapped < raw->stream.header->claimed / 4);
    const struct tally *tally = read_back(raw, STREAM_WHOLE);
    assert_int_equal(tally->samples, WRITERS * 10000);
    assert_int_equal(tally->objects, 1);
}

static void sum_accounts(void *context, const struct stream_event *event)
{
    struct tally *tally = context;

    if (event->record->type == RAW_THREAD)
        tally->objects += ((const struct raw_thread *)event->record)->cpu_ns;
    else /* in the order in which they were written */
        assert_int_equal(((const struct raw_sample *)event->record)->time_ns, tally->samples++);
}

/* Two images take turns, so their chunks lie mixed. */
static void accounts_among_samples_can_be_updated_for_good(void **state)
{
    enum { ACCOUNTS = 60, IMAGES = 2 };
    static raw_frame last_stacks[IMAGES][RAW_MAX_DEPTH];
    static struct tally tally;
    struct raw_run *run = ((struct raw_fixture *)*state)->folder.run;
    struct raw_thread *accounts[IMAGES * ACCOUNTS];
    struct stream streams[IMAGES] = {0};
    struct lane lanes[IMAGES];
    uint64_t seed = 3, samples[IMAGES] = {0};
    struct stream_index index;

    run->stream_cap = 1 << 30;
    for (int i = 0; i < IMAGES; i++) {
        assert_int_equal(stream_create(&streams[i], run, ""), 0);
        lanes[i] = (struct lane){.stream = &streams[i], .last_stack = last_stacks[i]};
    }
    for (int i = 0; i < IMAGES * ACCOUNTS; i++) {
        struct lane *lane = &lanes[i % IMAGES];
        for (uint32_t count = random_below(&seed, 8000); count > 0; count--) {
            struct raw_sample *sample = lane_append(
                lane, &(struct lane_event){RAW_SAMPLE, sizeof *sample, 1, (raw_frame[]){1}, 1});
            sample->time_ns = samples[i % IMAGES]++;
            lane_commit(lane);
        }
        accounts[i] =
            lane_append(lane, &(struct lane_event){RAW_THREAD, sizeof **accounts, 1, NULL, 0});
        lane_commit(lane);
    }
    for (int i = 0; i < IMAGES * ACCOUNTS; i++)
        accounts[i]->cpu_ns = 1;
    stream_index_make(&index, ((struct raw_fixture *)*state)->folder.file, run);
    for (int i = 0; i < IMAGES; i++) {
        tally.samples = tally.objects = 0;
        assert_int_equal(
            stream_read(&index, i,
                        &(struct stream_visitor){take_header, sum_accounts, NULL, &tally}),
            STREAM_WHOLE);
        assert_int_equal(tally.samples, samples[i]);
        assert_int_equal(tally.objects, ACCOUNTS);
    }
    stream_index_free(&index);
}

static void the_file_grows_ahead_of_its_data(void **state)
{
    struct raw_fixture *raw = *state;
    struct raw_run *run = raw->folder.run;
    uint64_t first_size = run->file_size;

    assert_true(raw_run_claim(run, first_size - run->claimed) != 0);
    assert_int_equal(raw_run_claim(run, 4096), 0);
    raw_folder_make_room(&raw->folder);
    assert_true(run->file_size >= 2 * first_size);
    add_image(raw, 1, 1 << 24);
    uint32_t written = fill(&raw->stream, 300);
    assert_int_equal(written, WRITERS * 300);
    assert_int_equal(read_back(raw, STREAM_WHOLE)->samples, written);
}

static void at_the_cap_every_sample_is_kept_or_counted(void **state)
{
    struct raw_fixture *raw = *state;

    add_image(raw, 1, 300000);
    uint32_t written = fill(&raw->stream, 3000);
    const struct tally *tally = read_back(raw, STREAM_WHOLE);
    assert_in_range(written, 100, WRITERS * 3000 - 1);
    assert_int_equal(tally->samples, written);
    assert_int_equal(tally->samples + tally->no_space, WRITERS * 3000);
}

static uint64_t end_of_data(const struct raw_fixture *raw)
{
    struct stream_index index;
    uint64_t end = 0;

    stream_index_make(&index, raw->folder.file, raw->folder.run);
    VEC_EACH(chunk, &index.chunks)
        end = chunk->offset + chunk->used > end ? chunk->offset + chunk->used : end;
    stream_index_free(&index);
    return end;
}

static void a_cut_off_stream_gives_what_is_left(void **state)
{
    struct raw_fixture *raw = *state;
    uint64_t seed = 1;

    add_image(raw, 1, 1 << 24);
    uint64_t samples = fill(&raw->stream, 300);
    uint64_t start = raw_run_streams_offset(raw->folder.run);
    for (uint64_t size = end_of_data(raw) - start; size > 8000;) {
        size -= 1 + random_below(&seed, 4000);
        assert_int_equal(ftruncate(raw->folder.file, (off_t)(start + size)), 0);
        uint64_t left = read_back(raw, STREAM_DAMAGED)->samples;
        assert_true(left <= samples && (left > 0 || size < 20000));
        samples = left;
    }
    assert_int_equal(ftruncate(raw->folder.file, (off_t)start + 100), 0);
    read_back(raw, STREAM_UNUSABLE);
}

static void check_indexes(const struct profile *profile)
{
    uint64_t sum_ns = 0;

    VEC_EACH(sample, &profile->samples) {
        assert_true(sample->stack < profile->stacks.count);
        assert_true(sample->thread == NONE || sample->thread < profile->threads.count);
        sum_ns += sample->weight_ns;
    }
    VEC_EACH(stack, &profile->stacks) {
        assert_true(stack->parent == NONE || stack->parent < stack - profile->stacks.items);
        assert_true(profile->locations.items[stack->location].frame_count > 0);
    }
    assert_int_equal(sum_ns, profile->run.cpu_ns);
}

static void fuzzed_streams_still_add_up(void **state)
{
    struct raw_fixture *raw = *state;
    const char *rounds = getenv("SONDE_FUZZ_ROUNDS");
    uint64_t seed = 7;

    add_image(raw, 1, 1 << 18);
    for (uint32_t owner = 1; owner < 8; owner++) {
        struct raw_thread *account = lane_append(
            &raw->lane, &(struct lane_event){RAW_THREAD, sizeof *account, owner, NULL, 0});
        account->cpu_ns = owner * owner * MS;
        lane_commit(&raw->lane);
    }
    fill(&raw->stream, 12);
    uint64_t start = raw_run_streams_offset(raw->folder.run);
    size_t size = end_of_data(raw) - start;
    uint8_t *bytes =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, raw->folder.file, (off_t)start);
    uint8_t *sound = memcpy(alloc_array(size, 1), bytes, size);

    for (long round = 0; round < (rounds ? atol(rounds) : 1500); round++) {
        struct profile profile = {0};
        memcpy(bytes, sound, size);
        for (uint32_t changes = 1 + random_below(&seed, 30); changes > 0; changes--) {
            size_t at = random_below(&seed, random_below(&seed, 8) ? size : 128);
            bytes[at] = random_below(&seed, 2) ? (uint8_t)random_bits(&seed) : bytes[at] ^ 8;
        }
        ingest_run(raw->folder.file, raw->folder.run, &(struct ingest_options){0}, &profile);
        check_indexes(&profile);
        profile_free(&profile);
    }
    free(sound);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RAW_TEST(threads_write_and_let_go_of_full_chunks),
        RAW_TEST(accounts_among_samples_can_be_updated_for_good),
        RAW_TEST(the_file_grows_ahead_of_its_data),
        RAW_TEST(at_the_cap_every_sample_is_kept_or_counted),
        RAW_TEST(a_cut_off_stream_gives_what_is_left),
        RAW_TEST(fuzzed_streams_still_add_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
