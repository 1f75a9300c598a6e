#include "tool/views/findings/inquiry.h"

#include "common/base/alloc.h"
#include "tool/views/lookup.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define NOTABLE_SHARE 0.1
#define NOTABLE_NS 20e6

enum { LONGEST_NAME = 120 };

struct inquiry inquiry_open(const struct selection *selection, struct findings *findings)
{
    const struct profile *profile = selection->profile;
    struct inquiry inquiry = {
        .selection = selection,
        .profile = profile,
        .threads = alloc_array(profile->threads.count, sizeof(bool)),
        .split = wall_split_of(selection),
        .program = program_frames_find(profile, selection->filter.no_inline),
        .findings = findings,
    };
    uint64_t queued_ns = 0;

    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];

        if (!selection->threads[i] ||
            (profile->ranks.count && profile->processes.items[thread->process].rank == NONE))
            continue;
        inquiry.threads[i] = true;
        inquiry.cpu_ns += thread->cpu_ns;
        if (inquiry.split.threads[i].ns[WALL_QUEUED] > queued_ns)
            queued_ns = inquiry.split.threads[i].ns[WALL_QUEUED];
    }
    inquiry.own_wall_ns = profile->run.wall_ns > queued_ns ? profile->run.wall_ns - queued_ns : 0;
    return inquiry;
}

void inquiry_close(struct inquiry *inquiry)
{
    free(inquiry->threads);
    wall_split_free(&inquiry->split);
    program_frames_free(&inquiry->program);
}

bool inquiry_is_notable(const struct inquiry *inquiry, double saving_ns)
{
    return saving_ns >= NOTABLE_NS && saving_ns >= NOTABLE_SHARE * (double)inquiry->own_wall_ns;
}

double inquiry_spare_ns(const struct inquiry *inquiry)
{
    const struct run *run = &inquiry->profile->run;

    /* A job's CPUs are on several hosts. */
    if (inquiry->profile->ranks.count || !run->cpus)
        return (double)run->wall_ns;
    return (double)run->wall_ns - (double)wall_working_ns(&inquiry->split.sum) / run->cpus;
}

double inquiry_wall_of_cpu(const struct inquiry *inquiry, const uint64_t *cpu_ns)
{
    double cores = (double)inquiry->cpu_ns / fmax(1, (double)inquiry->profile->run.wall_ns);
    double sum = 0, longest = 0;

    for (size_t i = 0; i < inquiry->profile->threads.count; i++) {
        sum += (double)cpu_ns[i];
        longest = fmax(longest, (double)cpu_ns[i]);
    }
    return fmax(longest, sum / fmax(1, cores));
}

const char *inquiry_name(const struct inquiry *inquiry, uint32_t function)
{
    if (function == NONE)
        return "an unknown function";
    return arena_format(&inquiry->findings->text, "%.*s", LONGEST_NAME,
                        inquiry->profile->functions.items[function].name);
}

const char *inquiry_place(const struct inquiry *inquiry, struct frame place)
{
    const char *name = inquiry_name(inquiry, place.function);

    if (place.file == NONE || !place.line)
        return name;
    return arena_format(&inquiry->findings->text, "%s (%s:%u)", name,
                        path_base(inquiry->profile->files.items[place.file].path), place.line);
}

void inquiry_report(const struct inquiry *inquiry, struct claim claim, const char *format, ...)
{
    uint64_t wall_ns = inquiry->profile->run.wall_ns;
    uint64_t saving_ns = claim.saving_ns < (double)wall_ns ? (uint64_t)claim.saving_ns : wall_ns;
    va_list arguments;

    va_start(arguments, format);
    char *evidence = alloc_vformat(format, arguments);
    va_end(arguments);
    const char *text = arena_format(
        &inquiry->findings->text, "%s. %s could save at most %s (%.0f%%).", evidence, claim.remedy,
        number_duration(saving_ns).text, cell_percent(saving_ns, wall_ns).real);

    VEC_PUSH(&inquiry->findings->list, (struct finding){claim.kind, text, saving_ns, claim.place});
    free(evidence);
}
