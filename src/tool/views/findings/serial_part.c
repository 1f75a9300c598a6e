/* Work that one thread of a parallel program does alone, while the others have none. */
#include "common/base/alloc.h"
#include "tool/result/spinning.h"
#include "tool/views/findings/parallel_regions.h"
#include "tool/views/findings/teams.h"

#include <math.h>

/* Of the time that the serial and parallel work would take on idle CPUs. */
#define SERIAL_SHARE 0.4
/* Of the work, for the program to count as parallel. */
#define PARALLEL_SHARE 0.1

/* The run is cut into parts that hold several samples of each running thread. */
enum { MOST_PARTS = 1 << 16, NEAR_NS = 10000000 };

/* A process, as its leader and the threads that share its parallel work. */
struct program {
    uint32_t leader; /* a thread */
    uint32_t team;   /* in `teams`; NONE under OpenMP */
    double threads;
    double most_serial_ns; /* of wall time, by the timers or the kernel's account */
    double serial_ns, serial_samples, parallel_ns;
};

struct search {
    const struct inquiry *inquiry;
    struct teams teams;
    uint32_t *regions;        /* by stack */
    struct program *programs; /* by process; `threads` is 0 if it is not parallel */
    uint64_t part_ns;
    struct map team_parts; /* a process and a part of the run in which its team ran */
};

static uint32_t process_of(const struct search *search, uint32_t thread)
{
    return search->inquiry->profile->threads.items[thread].process;
}

static bool is_main(const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.items[thread];

    return own->tid == profile->processes.items[own->process].pid;
}

static void find_openmp_programs(struct search *search)
{
    const struct inquiry *inquiry = search->inquiry;

    VEC_EACH(part, &inquiry->profile->parallels) {
        struct program *program = &search->programs[process_of(search, part->thread)];

        if (!inquiry->threads[part->thread] || !part->instances || part->level > 1 ||
            part->most_threads < 2 || !is_main(inquiry->profile, part->thread))
            continue;
        if (!program->threads)
            *program = (struct program){
                part->thread, NONE,
                .most_serial_ns = (double)wall_life_ns(&inquiry->split.threads[part->thread])};
        program->threads = fmax(program->threads, part->most_threads);
        program->most_serial_ns -= (double)part->wall_ns;
    }
}

/* A team that was ready to run throughout was kept from its CPUs, and not from work. */
static void find_team_programs(struct search *search)
{
    const struct inquiry *inquiry = search->inquiry;
    const struct profile *profile = inquiry->profile;

    VEC_EACH(team, &search->teams.list) {
        struct program *program = &search->programs[process_of(search, team->busiest)];

        if (team->size > 1 &&
            (!program->threads ||
             (program->team != NONE &&
              team->working_ns > search->teams.list.items[program->team].working_ns)))
            *program = (struct program){NONE, (uint32_t)(team - search->teams.list.items),
                                        .threads = team->size};
    }
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        struct program *program = &search->programs[process_of(search, i)];

        if (!program->threads || program->team == NONE || !is_main(profile, i))
            continue;
        program->leader = i;
        program->most_serial_ns =
            (double)wall_life_ns(&inquiry->split.threads[i]) -
            (double)wall_runnable_ns(
                &inquiry->split.threads[search->teams.list.items[program->team].busiest]);
    }
}

/* NULL unless the sample is work of a parallel program. */
static struct program *program_of(const struct search *search, const struct sample *sample)
{
    if (!inquiry_holds(search->inquiry, sample) || sample_is_spinning(sample) ||
        search->inquiry->blamed[sample->stack] == NONE)
        return NULL;
    struct program *program = &search->programs[process_of(search, sample->thread)];

    return program->threads && program->leader != NONE ? program : NULL;
}

static uint64_t part_of(const struct search *search, const struct sample *sample)
{
    return map_pair(process_of(search, sample->thread),
                    (uint32_t)(sample->time_ns / search->part_ns));
}

static bool is_serial(const struct search *search, const struct program *program,
                      const struct sample *sample)
{
    if (sample->thread != program->leader)
        return false;
    return program->team == NONE ? search->regions[sample->stack] == NONE
                                 : map_find(&search->team_parts, part_of(search, sample)) == NONE;
}

static void weigh_programs(struct search *search)
{
    const struct profile *profile = search->inquiry->profile;

    VEC_EACH(sample, &profile->samples) {
        const struct program *program = program_of(search, sample);

        if (program && program->team != NONE && sample->thread != program->leader)
            map_set(&search->team_parts, part_of(search, sample), true);
    }
    VEC_EACH(sample, &profile->samples) {
        struct program *program = program_of(search, sample);

        if (program && is_serial(search, program, sample)) {
            program->serial_ns += (double)sample->weight_ns;
            program->serial_samples++;
        } else if (program) {
            program->parallel_ns += (double)sample->weight_ns;
        }
    }
}

/* By function: the program's parallel work passes through it. */
static bool *find_parallel_functions(const struct search *search, const struct program *program)
{
    const struct profile *profile = search->inquiry->profile;
    bool *functions = alloc_array(profile->functions.count, sizeof *functions);
    bool *stacks = alloc_array(profile->stacks.count, sizeof *stacks);

    VEC_EACH(sample, &profile->samples)
        stacks[sample->stack] |=
            program_of(search, sample) == program && sample->thread != program->leader;
    for (uint32_t i = (uint32_t)profile->stacks.count; i-- > 0;) {
        struct frame_range frames = selection_frames(search->inquiry->selection, i);

        for (uint32_t frame = frames.first; stacks[i] && frame < frames.end; frame++)
            functions[profile->frames.items[frame].function] = true;
        if (profile->stacks.items[i].parent != NONE)
            stacks[profile->stacks.items[i].parent] |= stacks[i];
    }
    free(stacks);
    return functions;
}

/* A kernel that the parallel work shares is not to blame, but the function that calls it alone. */
static struct frame find_place(const struct search *search, const struct program *program)
{
    const struct inquiry *inquiry = search->inquiry;
    const struct profile *profile = inquiry->profile;
    double *by_frame = alloc_array(profile->frames.count, sizeof *by_frame);
    struct program_frames serial = inquiry->program;

    serial.is_own = find_parallel_functions(search, program);
    for (size_t i = 0; i < profile->functions.count; i++)
        serial.is_own[i] = inquiry->is_users[i] && !serial.is_own[i];
    serial.innermost = alloc_array(profile->stacks.count, sizeof *serial.innermost);
    program_frames_update(&serial);
    VEC_EACH(sample, &profile->samples) {
        uint32_t frame = serial.innermost[sample->stack];

        if (program_of(search, sample) == program && is_serial(search, program, sample))
            by_frame[frame == NONE ? inquiry->blamed[sample->stack] : frame] +=
                (double)sample->weight_ns;
    }
    struct frame place = inquiry_heaviest(inquiry, by_frame);

    free(serial.is_own);
    free(serial.innermost);
    free(by_frame);
    return place;
}

/* How many of its threads can run at once. */
static double width_of(const struct search *search, const struct program *program)
{
    const struct profile *profile = search->inquiry->profile;
    double threads = program->threads;

    if (program->team != NONE) {
        bool *members = alloc_array(profile->threads.count, sizeof *members);

        for (size_t i = 0; i < profile->threads.count; i++)
            members[i] = search->teams.of_thread[i] == program->team;
        threads = inquiry_presence(search->inquiry, members).most_threads;
        free(members);
    }
    return profile->run.cpus ? fmin(threads, profile->run.cpus) : threads;
}

/* In wall time. The samples miss serial work that lies close to a team's, but the leader's own
 * account does not: only its sleep may lie in either part. */
static double most_serial_ns(const struct search *search, const struct program *program)
{
    const struct inquiry *inquiry = search->inquiry;
    const struct wall_parts *leader = &inquiry->split.threads[program->leader];
    double sampled_ns =
        inquiry_upper_ns(program->serial_ns, program->serial_samples, (double)wall_cpu_ns(leader)) *
        inquiry_stretch(inquiry, program->leader);

    if (program->team != NONE)
        return fmin(program->most_serial_ns, (double)wall_runnable_ns(leader));
    return fmin(program->most_serial_ns,
                fmax(sampled_ns, program->most_serial_ns - (double)leader->ns[WALL_BLOCKED]));
}

static void judge(const struct search *search, const struct program *program)
{
    const struct inquiry *inquiry = search->inquiry;
    double width = width_of(search, program);
    double serial_ns = fmin(program->serial_ns, program->most_serial_ns);

    if (width < 2 || serial_ns < SERIAL_SHARE * (serial_ns + program->parallel_ns / width) ||
        program->parallel_ns < PARALLEL_SHARE * (serial_ns + program->parallel_ns) ||
        !inquiry_is_notable(inquiry, serial_ns * (1 - 1 / width)))
        return;
    struct frame place = find_place(search, program);
    double most_ns = most_serial_ns(search, program);

    if (place.function != NONE && inquiry->is_users[place.function])
        inquiry_report(inquiry,
                       (struct claim){"serial_part", "Sharing that work out",
                                      most_ns - fmin(serial_ns, most_ns) / width, place, 0},
                       "One thread computes alone for %s, most in %s, while %.0f CPUs share %s of "
                       "parallel work",
                       time_text(serial_ns).text, inquiry_place(inquiry, place), width,
                       time_text(program->parallel_ns).text);
}

void find_serial_part(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    const struct program *worst = NULL;

    if (profile->threads.count <= profile->processes.count)
        return;
    struct search search = {
        .inquiry = inquiry,
        .teams = teams_find(inquiry),
        .regions = parallel_regions_by_stack(profile),
        .programs = alloc_array(profile->processes.count, sizeof *search.programs),
        .part_ns = NEAR_NS + profile->run.wall_ns / MOST_PARTS,
    };

    find_openmp_programs(&search);
    find_team_programs(&search);
    weigh_programs(&search);
    for (size_t i = 0; i < profile->processes.count; i++)
        if (search.programs[i].serial_ns > (worst ? worst->serial_ns : 0))
            worst = &search.programs[i];
    if (worst)
        judge(&search, worst);
    map_free(&search.team_parts);
    free(search.programs);
    free(search.regions);
    teams_free(&search.teams);
}
