#include "tool/ingest/trail.h"

#include "tool/ingest/state.h"

void trail_add_object(struct trail *trail, const struct raw_object *object)
{
    if (object->number == RAW_OBJECT_NONE || object->number >= RAW_OBJECT_MARKER)
        return;
    uint32_t index = stacks_object(&trail->ingest->stacks, object);
    if (index != NONE)
        map_set(&trail->objects, object->number, index);
}

uint32_t trail_object(const struct trail *trail, raw_frame frame)
{
    return map_find(&trail->objects, raw_frame_object(frame));
}

uint32_t trail_location(struct trail *trail, raw_frame frame)
{
    return stacks_location(&trail->ingest->stacks, trail_object(trail, frame), frame);
}

/* The OpenMP library shows only where it is doing something itself, so the program's stacks are the
 * same in all of a team's threads. */
static void pass_openmp(struct trail *trail, struct step *step)
{
    const struct ingest *ingest = trail->ingest;
    uint32_t object = ingest->profile->locations.items[step->location].object;

    if (map_find(&ingest->openmp.libraries, object) != NONE) {
        step->outside = step->in_openmp ? step->outside : step->caller;
        step->in_openmp = true;
        step->is_starting = false;
    } else if (!stacks_is_support(&ingest->stacks, object)) {
        step->caller = step->in_openmp ? step->outside : step->caller;
        step->in_openmp = step->is_starting = false;
    }
}

static struct step first_step_of_worker(const struct trail *trail, raw_frame marker)
{
    const struct openmp_team *team = openmp_team(&trail->ingest->openmp, raw_marked_team(marker));

    if (!team || team->stack == NONE)
        return (struct step){.caller = NONE};
    return (struct step){.location = team->location, .caller = team->stack, .is_starting = true};
}

void trail_follow(struct trail *trail, const struct stream_event *event)
{
    const raw_frame omitted = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_FRAMES_OMITTED);
    struct stacks *stacks = &trail->ingest->stacks;

    trail->steps.count = event->unchanged;
    for (size_t i = event->unchanged; i < event->depth; i++) {
        struct step step = i ? *VEC_LAST(&trail->steps) : (struct step){.caller = NONE};
        if (i == 0 && event->depth > 1 && raw_marked_team(event->frames[0])) {
            VEC_PUSH(&trail->steps, first_step_of_worker(trail, event->frames[0]));
            continue;
        }
        step.location = trail_location(trail, event->frames[i]);
        if (trail->ingest->openmp.teams.count)
            pass_openmp(trail, &step);
        step.is_cut |= event->frames[i] == omitted;
        if (!stacks_is_own(stacks, step.location) && !step.is_starting)
            step.caller = stacks_child(stacks, step.caller, step.location);
        VEC_PUSH(&trail->steps, step);
    }
}

uint32_t trail_sampled_stack(struct trail *trail)
{
    struct stacks *stacks = &trail->ingest->stacks;
    const struct step *leaf = VEC_LAST(&trail->steps);

    return stacks_is_own(stacks, leaf->location)
               ? stacks_child(stacks, leaf->caller,
                              stacks_label(stacks, "[sonde itself]", FUNCTION_MARKER))
               : leaf->caller;
}

uint32_t trail_caller(const struct trail *trail)
{
    return trail->steps.count ? VEC_LAST(&trail->steps)->caller : NONE;
}

void trail_free(struct trail *trail)
{
    map_free(&trail->objects);
    VEC_FREE(&trail->steps);
}
