/* Writes a raw folder for `sonde recover`: eight threads' samples, with jittered times and about
 * 100,000 distinct stacks of 35 frames in this program's own code. */
#include "common/base/hash.h"
#include "common/stream/lane.h"
#include "runtime/unwind/unwind.h"
#include "tool/launch/raw_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 8, FRAMES = 35, PERIOD_NS = 1974600, JITTER_NS = 20000 };

/* How many callees a frame has, from the leaf outwards; those further out have one. */
static const unsigned fan_out[] = {25, 5, 5, 4, 4, 5, 2};

extern const char __executable_start[], etext[];

static raw_frame last_stacks[THREADS][RAW_MAX_DEPTH];

static uint64_t random_bits(void)
{
    static uint64_t seed;

    return hash_number(seed += 0x9e3779b97f4a7c15ULL);
}

/* `path` is on the working folder's file system. */
static bool begin_run(const char *path, struct stream *stream)
{
    struct raw_folder folder;
    struct error error;

    setenv("SONDE_TMPDIR", ".", true);
    if (raw_folder_create(&folder, "generated.sonde", (char *[]){"generated", NULL}, &error))
        return false;
    folder.run->asked_hz = 500;
    folder.run->cpus = THREADS;
    folder.run->stream_cap = folder.run->file_size;
    return rename(folder.path, path) == 0 && stream_create(stream, folder.run, "") == 0;
}

static void write_object(struct stream *stream, uint32_t number)
{
    const struct code_object *object = unwind_object(number);
    struct raw_object record = {.number = number, .build_id_size = object->build_id_size};

    memcpy(record.build_id, object->build_id, sizeof record.build_id);
    stream_define_object(stream, &record, object->path, NULL);
}

static void choose_stack(raw_frame frames[FRAMES], uint32_t object)
{
    uint64_t code_bytes = (uint64_t)(etext - __executable_start);
    uint64_t path = 0;

    for (unsigned i = FRAMES; i-- > 0;) {
        unsigned choices = i < sizeof fan_out / sizeof *fan_out ? fan_out[i] : 1;
        path = hash_number(path + 1 + random_bits() % choices);
        frames[i] = raw_frame_make(object, code_bytes / 2 + path % (code_bytes / 2));
    }
}

static void write_thread(struct stream *stream, uint32_t object, uint32_t number, long samples)
{
    struct lane lane = {.stream = stream, .last_stack = last_stacks[number - 1]};
    raw_frame frames[FRAMES];
    struct lane_event event = {RAW_THREAD, sizeof(struct raw_thread), number, frames, 0};
    struct raw_thread *account = lane_append(&lane, &event);

    account->tid = (int32_t)number;
    account->triggers = RAW_TRIGGER_PERF;
    event = (struct lane_event){RAW_SAMPLE, sizeof(struct raw_sample), number, frames, FRAMES};
    for (long i = 0; i < samples; i++) {
        choose_stack(frames, object);
        struct raw_sample *sample = lane_append(&lane, &event);
        sample->time_ns = account->seen_ns += PERIOD_NS + random_bits() % JITTER_NS;
        sample->weight_ns = PERIOD_NS;
        sample->by_perf = true;
        lane_commit(&lane);
    }
    account->cpu_ns = (uint64_t)samples * PERIOD_NS;
}

int main(int argc, char **argv)
{
    long samples = argc == 3 ? atol(argv[2]) : 0;
    struct stream stream = {0};

    if (samples < THREADS) {
        fputs("usage: make_stream NEW_FOLDER SAMPLES\n", stderr);
        return 2;
    }
    if (!begin_run(argv[1], &stream)) {
        fprintf(stderr, "make_stream: cannot write in %s\n", argv[1]);
        return 1;
    }
    strcpy(stream.header->name, "generated");
    stream.header->tick_ns = 4000000;
    unwind_init();
    uint32_t object = raw_frame_object(unwind_frame_at((uintptr_t)main));
    write_object(&stream, object);
    for (uint32_t number = 1; number <= THREADS; number++)
        write_thread(&stream, object, number, samples / THREADS);
    return 0;
}
