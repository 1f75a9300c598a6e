/* Records a program whose profile is known, and checks the result from end to end. */
#include "tool/doctor/probe.h"
#include "tool/launch/clock.h"
#include "tool/launch/installation.h"
#include "tool/launch/record.h"
#include "tool/launch/signals.h"

#include <string.h>
#include <sys/wait.h>

enum { SPIN_NS = 200000000, SPINS_BETWEEN_READINGS = 100000 };

/* Wide, since starting the program takes some of its time. */
#define LEAST_SHARE 0.7

#define REPORT_IT "mend the other checks; if they pass, please report this as a bug"

__attribute__((noinline)) void self_test_spin(void)
{
    uint64_t end = clock_now_ns(CLOCK_THREAD_CPUTIME_ID) + SPIN_NS;

    while (clock_now_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int i = 0; i < SPINS_BETWEEN_READINGS; i++)
            continue;
}

/* A stripped sonde has no name for it. */
static bool is_in_spin(const struct profile *profile, uint32_t stack, const char *command)
{
    const struct location *location =
        &profile->locations.items[profile->stacks.items[stack].location];
    const struct frame *frame =
        &profile->frames.items[location->first_frame + location->frame_count - 1];
    const struct function *function = &profile->functions.items[frame->function];

    if (function->kind == FUNCTION_UNNAMED)
        return strcmp(profile->objects.items[function->object].path, command) == 0;
    return strcmp(function->name, "self_test_spin") == 0;
}

static void judge(const struct profile *profile, const char *command, struct diagnosis *diagnosis)
{
    uint64_t spin_ns = 0, samples = 0;

    VEC_EACH(sample, &profile->samples) {
        uint32_t stack = sample->stack;

        while (stack != NONE && !is_in_spin(profile, stack, command))
            stack = profile->stacks.items[stack].parent;
        spin_ns += stack == NONE ? 0 : sample->weight_ns;
        samples += stack != NONE && !(sample->flags & SAMPLE_DERIVED);
    }
    bool is_right = (double)spin_ns >= LEAST_SHARE * SPIN_NS;
    diagnose(diagnosis, is_right ? HEALTH_OK : HEALTH_FAILED, is_right ? NULL : REPORT_IT,
             "%llu samples charged %.0f ms to a function that ran for %d ms",
             (unsigned long long)samples, (double)spin_ns / 1e6, SPIN_NS / 1000000);
}

void probe_self_test(struct diagnosis *diagnosis)
{
    struct installation installation;
    struct recording recording;
    struct error error;

    if (installation_find(&installation, &error)) {
        diagnose(diagnosis, HEALTH_FAILED, NULL, "cannot run without sonde's libraries");
        return;
    }
    struct record_options options = {
        .command = (char *[]){installation.command, SELF_TEST_WORD, NULL},
        .output = "/dev/null",
        .save = {.omit_source = true, .quiet = true},
    };
    if (record_run(&options, &recording, &error))
        diagnose(diagnosis, HEALTH_FAILED, NULL, "%s", error.message);
    else if (recording.interrupted && WIFSIGNALED(recording.wait_status))
        signals_suffer(WTERMSIG(recording.wait_status));
    else if (WIFSIGNALED(recording.wait_status))
        diagnose(diagnosis, HEALTH_FAILED, REPORT_IT, "the test program was ended by a signal: %s",
                 strsignal(WTERMSIG(recording.wait_status)));
    else if (WEXITSTATUS(recording.wait_status))
        diagnose(diagnosis, HEALTH_FAILED, REPORT_IT, "the test program exited with %d",
                 WEXITSTATUS(recording.wait_status));
    else
        judge(&recording.profile, installation.command, diagnosis);
    recording_free(&recording);
}
