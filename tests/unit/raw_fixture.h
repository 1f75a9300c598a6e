/* A raw folder with one stream, for tests to fill. */
#ifndef SONDE_TESTS_RAW_FIXTURE_H
#define SONDE_TESTS_RAW_FIXTURE_H

#include "common/base/alloc.h"
#include "common/stream/lane.h"
#include "tool/launch/raw_folder.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>

enum { MS = 1000000, TICK_NS = 4 * MS };

struct raw_fixture {
    struct raw_folder folder;
    struct stream stream;
    struct lane lane;
};

/* Later events go to this process. */
static inline struct raw_header *add_image(struct raw_fixture *raw, int pid, uint64_t cap)
{
    static raw_frame last_stack[RAW_MAX_DEPTH];

    raw->folder.run->stream_cap = cap;
    raw->stream = (struct stream){0};
    assert_int_equal(stream_create(&raw->stream, raw->folder.run, ""), 0);
    raw->lane = (struct lane){.stream = &raw->stream, .last_stack = last_stack};
    raw->stream.header->pid = pid;
    raw->stream.header->tick_ns = TICK_NS;
    return raw->stream.header;
}

static inline int open_raw(void **state)
{
    struct raw_fixture *raw = *state = alloc_array(1, sizeof *raw);
    struct error error;

    if (raw_folder_create(&raw->folder, "unused.sonde", (char *[]){"test", NULL}, &error))
        return -1;
    raw->folder.run->asked_hz = 500;
    return 0;
}

static inline int close_raw(void **state)
{
    struct raw_fixture *raw = *state;
    struct error error;
    int status = raw_folder_remove(&raw->folder, &error);

    raw_folder_close(&raw->folder);
    free(raw);
    return status;
}

#define RAW_TEST(name) cmocka_unit_test_setup_teardown(name, open_raw, close_raw)

#endif
