#include "tool/views/findings/inquiry.h"

#include "common/base/alloc.h"
#include "tool/result/lock_waits.h"
#include "tool/views/lookup.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTABLE_SHARE 0.1
#define NOTABLE_NS 20e6

enum { LONGEST_NAME = 120 };

static bool is_installed(const char *path)
{
    static const char *const starts[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/usr/include/",
                                         "/lib",     "/bin/",     "/sbin/"};
    static const char *const parts[] = {"/site-packages/", "/.cargo/registry/", "/bin/python",
                                        "/libpython",      "/bin/node",         "/libjvm.so"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

static void find_users_code(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    bool *is_users = inquiry->is_users = alloc_array(profile->functions.count, sizeof(bool));

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        const struct object *object = &profile->objects.items[function->object];

        is_users[i] =
            inquiry->program.is_own[i] && object->state != OBJECT_NO_FILE &&
            !is_installed(object->path) &&
            (function->file == NONE || !is_installed(profile->files.items[function->file].path));
    }
    struct program_frames users = inquiry->program;

    users.is_own = is_users;
    users.innermost = inquiry->blamed = alloc_array(profile->stacks.count, sizeof(uint32_t));
    program_frames_update(&users);
    for (size_t i = 0; i < profile->stacks.count; i++)
        if (inquiry->blamed[i] == NONE)
            inquiry->blamed[i] = inquiry->program.innermost[i];
}

static bool is_for_another_thread(enum wait_kind kind)
{
    return (kind >= WAIT_MUTEX && kind <= WAIT_JOIN) || kind == WAIT_CHILD || kind == WAIT_OPENMP;
}

/* Idle CPUs would save one thread's waits for a CPU at least, and all threads' at most. Between the
 * two, threads that take turns need no longer than all their work and their other waits. */
static double length_on_idle_cpus(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    double most_queued_ns = 0, all_queued_ns = 0, in_turn_ns = (double)inquiry->cpu_ns;

    for (size_t i = 0; i < profile->threads.count; i++) {
        double ns = inquiry->threads[i] ? (double)inquiry->split.threads[i].ns[WALL_QUEUED] : 0;

        most_queued_ns = fmax(most_queued_ns, ns);
        all_queued_ns += ns;
    }
    VEC_EACH(wait, &profile->waits)
        if (inquiry->threads[wait->thread] && !is_for_another_thread(wait->kind))
            in_turn_ns += (double)wait->blocked_ns;
    double wall_ns = (double)profile->run.wall_ns;
    double length_ns = fmin(wall_ns - most_queued_ns, fmax(wall_ns - all_queued_ns, in_turn_ns));

    return profile->ranks.count || !profile->run.cpus
               ? length_ns
               : fmax(length_ns, (double)wall_working_ns(&inquiry->split.sum) / profile->run.cpus);
}

struct inquiry inquiry_open(const struct selection *selection, struct findings *findings)
{
    const struct profile *profile = selection->profile;
    struct inquiry inquiry = {
        .selection = selection,
        .profile = profile,
        .threads = alloc_array(profile->threads.count, sizeof(bool)),
        .split = wall_split_of(selection),
        .program = lock_waits_frames(profile, selection->filter.no_inline),
        .findings = findings,
    };

    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];

        if (!selection->threads[i] ||
            (profile->ranks.count && profile->processes.items[thread->process].rank == NONE))
            continue;
        inquiry.threads[i] = true;
        inquiry.cpu_ns += thread->cpu_ns;
    }
    inquiry.own_wall_ns = length_on_idle_cpus(&inquiry);
    find_users_code(&inquiry);
    return inquiry;
}

void inquiry_close(struct inquiry *inquiry)
{
    free(inquiry->threads);
    free(inquiry->is_users);
    free(inquiry->blamed);
    wall_split_free(&inquiry->split);
    program_frames_free(&inquiry->program);
}

bool inquiry_is_notable(const struct inquiry *inquiry, double saving_ns)
{
    return saving_ns >= NOTABLE_NS && saving_ns >= NOTABLE_SHARE * inquiry->own_wall_ns;
}

bool inquiry_has(const struct inquiry *inquiry, const char *kind)
{
    VEC_EACH(finding, &inquiry->findings->list)
        if (strcmp(finding->kind, kind) == 0)
            return true;
    return false;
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

struct frame inquiry_caller(const struct inquiry *inquiry, uint32_t stack)
{
    return stack == NONE || inquiry->blamed[stack] == NONE
               ? program_caller(&inquiry->program, stack)
               : inquiry->profile->frames.items[inquiry->blamed[stack]];
}

struct frame inquiry_heaviest(const struct inquiry *inquiry, const double *by_frame)
{
    const struct profile *profile = inquiry->profile;
    double *by_function = alloc_array(profile->functions.count, sizeof *by_function), most = 0;
    struct frame best = NO_PLACE;
    VEC(double) by_line = {0};
    struct map lines = {0};

    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t function = profile->frames.items[i].function;

        by_function[function] += by_frame[i];
        if (by_function[function] > (best.function == NONE ? 0 : by_function[best.function]))
            best.function = function;
    }
    for (size_t i = 0; i < profile->frames.count; i++) {
        struct frame frame = profile->frames.items[i];

        if (frame.function != best.function)
            continue;
        uint32_t at = map_intern(&lines, map_pair(frame.file, frame.line), (uint32_t)by_line.count);
        if (at >= by_line.count)
            VEC_PUSH(&by_line, 0);
        by_line.items[at] += by_frame[i];
        if (by_line.items[at] > most) {
            most = by_line.items[at];
            best = frame;
        }
    }
    map_free(&lines);
    VEC_FREE(&by_line);
    free(by_function);
    return best;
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
    uint64_t saving_ns =
        claim.saving_ns < (double)wall_ns ? (uint64_t)fmax(0, claim.saving_ns) : wall_ns;
    struct arena *texts = &inquiry->findings->text;
    va_list arguments;

    va_start(arguments, format);
    char *evidence = alloc_vformat(format, arguments);
    va_end(arguments);
    const char *saving = arena_format(texts, "%s (%.0f%%)", number_duration(saving_ns).text,
                                      cell_percent(saving_ns, wall_ns).real);
    if (claim.cpu_saving_ns > 0)
        saving = arena_format(texts, "%s of CPU time, and %s of waiting for a CPU",
                              time_text(claim.cpu_saving_ns).text, saving);
    const char *text =
        arena_format(texts, "%s. %s could save at most %s.", evidence, claim.remedy, saving);

    VEC_PUSH(&inquiry->findings->list, (struct finding){claim.kind, text, saving_ns, claim.place});
    free(evidence);
}
