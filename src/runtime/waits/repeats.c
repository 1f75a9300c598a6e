#include "runtime/waits/repeats.h"

#include "common/base/syscall.h"
#include "runtime/unwind/proof.h"
#include "runtime/waits/rows.h"

#include <string.h>

/* Past the first walks, one in WALK_PRICE calls may be walked. */
enum { KEPT_STACKS = 32, FREE_WALKS = 1000, WALK_PRICE = 32 };

/* Its pages are touched only as stacks are kept. */
struct repeats {
    uint64_t calls, walks;
    uint32_t count, last;
    struct repeat {
        uint64_t site_key;
        uint32_t generation;
        struct raw_wait *row; /* NULL if the stack has no proof */
    } known[KEPT_STACKS];
    struct proof proofs[KEPT_STACKS];
};

bool repeats_suit(const struct wait_call *call)
{
    static const char *const run_times[] = {"libstdc++.", "libc++.", "libgfortran."};
    const struct code_object *object = unwind_object(raw_frame_object(unwind_frame_at(call->site)));
    const char *name = object ? strrchr(object->path, '/') : NULL;

    if (!name || !call->frame || (call->kind != WAIT_READ && call->kind != WAIT_WRITE))
        return false;
    for (size_t i = 0; i < sizeof run_times / sizeof *run_times; i++)
        if (strncmp(name + 1, run_times[i], strlen(run_times[i])) == 0)
            return true;
    return false;
}

static struct call_site site_of(const struct wait_call *call)
{
    return (struct call_site){call->site, (uintptr_t)(call->frame + 1),
                              (uintptr_t)call->frame->caller};
}

struct raw_wait *repeats_find(struct thread_waits *waits, const struct wait_slot *site,
                              const struct wait_call *call)
{
    struct repeats *repeats = waits->repeats;

    if (!repeats)
        return NULL;
    struct call_site registers = site_of(call);
    repeats->calls++;
    for (uint32_t i = 0, at = repeats->last; i < repeats->count; i++) {
        const struct repeat *known = &repeats->known[at];

        if (known->row && known->site_key == site->key && known->generation == site->generation &&
            proof_holds(&repeats->proofs[at], &registers)) {
            repeats->last = at;
            return known->row;
        }
        at = at + 1 < repeats->count ? at + 1 : 0;
    }
    return NULL;
}

bool repeats_can_afford(const struct thread_waits *waits)
{
    return waits->repeats &&
           waits->repeats->walks < FREE_WALKS + waits->repeats->calls / WALK_PRICE;
}

void repeats_learn(struct thread *thread, const struct wait_call *call, struct raw_wait *row)
{
    struct thread_waits *waits = &thread->waits;

    if (!waits->repeats && !(waits->repeats = map_pages(sizeof *waits->repeats)))
        return;
    struct repeats *repeats = waits->repeats;
    struct call_site registers = site_of(call);
    uint32_t at = repeats->walks++ % KEPT_STACKS;
    bool is_proven = unwind_with_proof(&registers, thread->stack, thread->call_track.frames,
                                       &repeats->proofs[at]) != 0;

    repeats->known[at] =
        (struct repeat){site_key_of(call), generation_of(call->object), is_proven ? row : NULL};
    repeats->count += repeats->count < KEPT_STACKS;
}

void repeats_free(struct thread_waits *waits)
{
    if (waits->repeats)
        SYSCALL(munmap, waits->repeats, sizeof *waits->repeats);
    waits->repeats = NULL;
}
