/* Takes samples directly under 35 frames, and prints what one sample costs: the
 * walk, the record, and its share of getting space. The kernel's delivery is not included. */
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"
#include "runtime/lifecycle/process.h"
#include "runtime/sampler/sample.h"
#include "runtime/sampler/signal_set.h"
#include "tool/launch/raw_folder.h"

#include <stdio.h>

/* Besides descend's: _start, two of libc's, main and measure. */
enum { FRAMES = 35, OTHER_FRAMES = 5, SAMPLES = 500000 };

__attribute__((noinline)) static double measure(void)
{
    ucontext_t places[2];

    /* Two leaves in turn, so that every sample has a new stack to write. */
    getcontext(&places[0]);
    getcontext(&places[1]);
    uint64_t start_ns = clock_now();
    for (int i = 0; i < SAMPLES; i++)
        sample_take(thread_current, &(struct sighting){.context = &places[i % 2],
                                                       .time_ns = clock_now(),
                                                       .weight_ns = 1,
                                                       .by_perf = true});
    return (double)(clock_now() - start_ns) / SAMPLES;
}

__attribute__((noinline)) static double descend(int frames)
{
    /* Being volatile keeps the call from becoming a jump. */
    volatile double cost_ns = frames > 1 ? descend(frames - 1) : measure();

    return cost_ns;
}

int main(int argc, char **argv)
{
    struct raw_folder folder;
    struct error error;

    (void)argc;
    if (raw_folder_create(&folder, "unused.sonde", argv, &error)) {
        fprintf(stderr, "handler_cost: %s\n", error.message);
        return 1;
    }
    folder.run->asked_hz = 500;
    folder.run->stream_cap = 1 << 30;
    recording_start(raw_folder_address(&folder), argv, (struct raw_rank){0});
    change_real_mask(SIG_BLOCK, SAMPLE_BIT);

    double cost_ns = recorded_thread() ? descend(FRAMES - OTHER_FRAMES) : 0;
    bool is_written =
        cost_ns && recording.image->stream.header->claimed > SAMPLES * sizeof(struct raw_sample);
    raw_folder_remove(&folder, &error);
    if (!is_written) {
        fputs("handler_cost: the samples were not recorded\n", stderr);
        return 1;
    }
    printf("%.0f ns a sample\n", cost_ns);
    return 0;
}
