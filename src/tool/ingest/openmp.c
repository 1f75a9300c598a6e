#include "common/base/alloc.h"
#include "tool/ingest/state.h"

const struct openmp_team *openmp_team(const struct openmp_records *records, uint32_t number)
{
    uint32_t index = map_find(&records->numbers, number);

    return index == NONE ? NULL : &records->teams.items[index];
}

static uint64_t time_since(const struct raw_clock *clock, uint64_t ticks, uint64_t end_ns)
{
    return sane_ns(less(end_ns, moment_of(clock, ticks)));
}

static struct parallel_total total_of(const struct raw_share *raw, bool is_open,
                                      const struct raw_clock *clock, uint64_t end_ns)
{
    uint64_t ns[RAW_PHASES];

    for (uint32_t phase = 0; phase < RAW_PHASES; phase++)
        ns[phase] = ticks_as_ns(clock, raw->ticks[phase]) +
                    (is_open && phase == raw->phase ? time_since(clock, raw->since, end_ns) : 0);
    return (struct parallel_total){
        .most_threads = raw->most_threads,
        .instances = raw->instances,
        .open_instances = raw->start != 0,
        .wall_ns = ticks_as_ns(clock, raw->wall_ticks) +
                   (raw->start ? time_since(clock, raw->start, end_ns) : 0),
        .shares = raw->shares,
        .work_ns = ns[RAW_PHASE_WORK],
        .explicit_ns = ns[RAW_PHASE_EXPLICIT],
        .implicit_ns = ns[RAW_PHASE_IMPLICIT],
        .lock_ns = ns[RAW_PHASE_LOCK],
        .imbalance_ns = ticks_as_ns(clock, raw->imbalance_ticks),
        .is_estimate = raw->is_estimate != 0,
    };
}

/* An estimate may come out longer than its thread has lived. */
static void fit_into_life(struct parallel_total *part, const struct thread *thread)
{
    uint64_t life_ns = less(thread->end_ns, thread->start_ns);
    uint64_t *phases[] = {&part->work_ns, &part->explicit_ns, &part->implicit_ns, &part->lock_ns};
    uint64_t all_ns = part->work_ns + part->explicit_ns + part->implicit_ns + part->lock_ns;

    part->wall_ns = part->wall_ns < life_ns ? part->wall_ns : life_ns;
    for (size_t i = 0; all_ns > life_ns && i < COUNT_OF(phases); i++)
        *phases[i] = (uint64_t)((unsigned __int128)*phases[i] * life_ns / all_ns);
}

static uint32_t labelled_stack(struct ingest *ingest, uint32_t parent, const char *label)
{
    return stacks_child(&ingest->stacks, parent,
                        stacks_label(&ingest->stacks, label, FUNCTION_MARKER));
}

/* A worker is idle for all its life outside regions. `idle` leads from a thread to that pause. */
static void add_pauses(struct ingest *ingest, struct map *idle, const struct openmp_team *team,
                       const struct parallel_total *part)
{
    struct openmp_records *records = &ingest->openmp;
    const struct thread *thread = &ingest->profile->threads.items[part->thread];
    uint64_t waited_ns = part->explicit_ns + part->implicit_ns + part->lock_ns;

    VEC_PUSH(&records->pauses,
             (struct openmp_pause){part->thread,
                                   labelled_stack(ingest, team->stack, "[OpenMP wait]"),
                                   part->shares, waited_ns});
    if (part->instances)
        return;
    uint32_t at = map_intern(idle, part->thread, (uint32_t)records->pauses.count);
    if (at == records->pauses.count)
        VEC_PUSH(&records->pauses,
                 (struct openmp_pause){part->thread, labelled_stack(ingest, NONE, "[OpenMP idle]"),
                                       0, less(thread->end_ns, thread->start_ns)});
    struct openmp_pause *pause = &records->pauses.items[at];
    pause->count += part->shares;
    pause->ns = less(pause->ns, part->work_ns + waited_ns);
}

void openmp_finish_image(struct ingest *ingest, uint64_t end_ns)
{
    struct openmp_records *records = &ingest->openmp;
    struct profile *profile = ingest->profile;
    struct bytes_map totals = {0};
    struct map idle = {0}, open_teams = {0};

    VEC_EACH(share, &records->shares)
        if (share->raw.start)
            map_set(&open_teams, share->raw.team, true);
    VEC_EACH(share, &records->shares) {
        const struct openmp_team *team = openmp_team(records, share->raw.team);
        if (!team)
            continue;
        struct parallel_total part =
            total_of(&share->raw, map_find(&open_teams, share->raw.team) != NONE,
                     &ingest->regions.clock, end_ns);
        uint32_t key[] = {share->thread, team->location, team->level};
        uint32_t at =
            bytes_map_intern(&totals, key, sizeof key, (uint32_t)profile->parallels.count);

        if (part.is_estimate)
            fit_into_life(&part, &profile->threads.items[share->thread]);
        part.thread = share->thread;
        part.location = team->location;
        part.level = team->level;
        if (at == profile->parallels.count)
            VEC_PUSH(&profile->parallels, part);
        else
            parallel_total_add(&profile->parallels.items[at], &part);
        add_pauses(ingest, &idle, team, &part);
    }
    bytes_map_free(&totals);
    map_free(&idle);
    map_free(&open_teams);
    map_free(&records->numbers);
    VEC_FREE(&records->teams);
    VEC_FREE(&records->shares);
}

/* One thread's. */
struct sleep_account {
    uint64_t paused_ns, explained_ns, claimed_ns;
    uint32_t unwrapped; /* 1 + an index in the profile's waits, or 0 */
};

static void claim_pause(struct profile *profile, struct sleep_account *account,
                        const struct openmp_pause *pause)
{
    uint64_t part_ns =
        (uint64_t)((unsigned __int128)account->claimed_ns * pause->ns / account->paused_ns);
    struct wait_total *unwrapped = &profile->waits.items[account->unwrapped - 1];

    account->claimed_ns -= part_ns;
    account->paused_ns -= pause->ns;
    unwrapped->wall_ns = unwrapped->blocked_ns -= part_ns;
    if (!unwrapped->blocked_ns)
        unwrapped->calls = 0;
    if (part_ns)
        VEC_PUSH(&profile->waits, (struct wait_total){.thread = pause->thread,
                                                      .stack = pause->stack,
                                                      .holder = NONE,
                                                      .kind = WAIT_OPENMP,
                                                      .call = "futex",
                                                      .object = "",
                                                      .calls = pause->count,
                                                      .wall_ns = part_ns,
                                                      .blocked_ns = part_ns});
}

void openmp_claim_sleep(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct sleep_account *accounts = alloc_array(profile->threads.count, sizeof *accounts);

    VEC_EACH(pause, &ingest->openmp.pauses)
        accounts[pause->thread].paused_ns += pause->ns;
    VEC_EACH(sample, &profile->samples)
        if (sample->flags & SAMPLE_SPINNING)
            accounts[sample->thread].explained_ns += sample->weight_ns;
    VEC_EACH(wait, &profile->waits) {
        if (wait->kind == WAIT_OPENMP)
            accounts[wait->thread].explained_ns += wait->blocked_ns;
        if (wait->kind == WAIT_UNWRAPPED)
            accounts[wait->thread].unwrapped = 1 + (uint32_t)(wait - profile->waits.items);
    }
    for (struct sleep_account *own = accounts; own < accounts + profile->threads.count; own++) {
        uint64_t asleep_ns =
            own->unwrapped ? profile->waits.items[own->unwrapped - 1].blocked_ns : 0;
        uint64_t open_ns = less(own->paused_ns, own->explained_ns);
        own->claimed_ns = open_ns < asleep_ns ? open_ns : asleep_ns;
    }
    VEC_EACH(pause, &ingest->openmp.pauses)
        if (accounts[pause->thread].claimed_ns)
            claim_pause(profile, &accounts[pause->thread], pause);
    free(accounts);
    VEC_FREE(&ingest->openmp.pauses);
}

/* A body's first instruction may come from any of its lines, or from an inlined function. The
 * directive is where the body is defined. */
static uint32_t directive_of(struct profile *profile, uint32_t start)
{
    struct location location = profile->locations.items[start];
    uint32_t holder = profile_holder(profile, start);
    const struct function *body = &profile->functions.items[holder];
    struct frame first = profile->frames.items[location.first_frame];

    if (!body->line || (first.function == holder && first.line == body->line))
        return start;
    location.first_frame = (uint32_t)profile->frames.count;
    location.frame_count = 1;
    VEC_PUSH(&profile->frames, (struct frame){holder, body->file, body->line});
    VEC_PUSH(&profile->locations, location);
    return (uint32_t)profile->locations.count - 1;
}

void openmp_end(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct map directives = {0};

    VEC_EACH(total, &profile->parallels) {
        if (map_find(&ingest->openmp.bodies, total->location) == NONE)
            continue;
        if (map_find(&directives, total->location) == NONE)
            map_set(&directives, total->location, directive_of(profile, total->location));
        total->location = map_find(&directives, total->location);
    }
    map_free(&directives);
    map_free(&ingest->openmp.bodies);
    map_free(&ingest->openmp.libraries);
}
