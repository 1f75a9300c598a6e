#include "runtime/core/known_stacks.h"

#include "common/base/hash.h"
#include "common/base/syscall.h"
#include "runtime/unwind/proof.h"

#include <string.h>

enum {
    BUCKET_BITS = 9,
    MOST_TRIES = 12,
    STORE_BYTES = 128 * 1024,
    /* Mapping the store takes as long as this many walks. */
    WALKS_BEFORE_STORE = 24,
    /* What a walk is taken to cost. */
    WALK_NS = 300,
    FRAME_NS = 15,
    /* Past this many failures in a row, proofs are tried only that rarely. */
    MOST_FAILURES = 32,
};

/* Only the words that its proof uses are stored. */
struct known_stack {
    struct known_stack *next;
    uint64_t key;
    struct proof proof;
};

/* Its pages are touched only as it fills. When it is full, it starts afresh. */
struct known_stacks {
    size_t used;
    uint32_t failures;
    struct known_stack *buckets[1 << BUCKET_BITS];
    _Alignas(struct known_stack) char store[STORE_BYTES];
};

static inline struct call_site site_of(const struct linked_frame *own)
{
    return (struct call_site){own->return_address, (uintptr_t)(own + 1), (uintptr_t)own->caller};
}

static inline struct known_stack **bucket_of(struct known_stacks *stacks,
                                             const struct call_site *site)
{
    uint64_t hash = (site->return_address + site->stack_pointer * 31) * 0x9e3779b97f4a7c15ULL;

    return &stacks->buckets[hash >> (64 - BUCKET_BITS)];
}

/* The store may have started afresh since the token was made. */
bool known_stack_is(const struct stack_token *token, const struct linked_frame *own)
{
    struct call_site site = site_of(own);

    return token->known && token->known->key == token->key &&
           proof_holds(&token->known->proof, &site);
}

struct stack_token known_stack_find(const struct thread *thread, const struct linked_frame *own)
{
    if (!thread->waits.known_stacks)
        return (struct stack_token){0};
    struct call_site site = site_of(own);
    struct known_stack **first = bucket_of(thread->waits.known_stacks, &site), **link = first;

    for (int tries = 0; *link && tries < MOST_TRIES; tries++, link = &(*link)->next) {
        struct known_stack *known = *link;

        if (!proof_holds(&known->proof, &site))
            continue;
        if (link != first) {
            *link = known->next;
            known->next = *first;
            *first = known;
        }
        return (struct stack_token){known, known->key};
    }
    return (struct stack_token){0};
}

static uint64_t key_of_frames(const raw_frame *frames, size_t depth)
{
    uint64_t key = 0;

    for (size_t i = 0; i < depth; i++)
        key = hash_number(key ^ frames[i]);
    return key | 1;
}

/* Gives the depth, or 0 if the stack has no proof. */
static size_t learn(struct thread *thread, const struct linked_frame *own)
{
    struct known_stacks *stacks = thread->waits.known_stacks;
    struct call_site site = site_of(own);

    if (stacks->failures >= MOST_FAILURES && thread->waits.walks % MOST_FAILURES)
        return 0;
    if (stacks->used + sizeof(struct known_stack) > STORE_BYTES)
        memset(stacks, 0, sizeof *stacks);
    struct known_stack *known = (struct known_stack *)(stacks->store + stacks->used);
    size_t depth =
        unwind_with_proof(&site, thread->stack, thread->call_track.frames, &known->proof);

    stacks->failures = depth ? 0 : stacks->failures + 1;
    if (!depth)
        return 0;
    known->key = key_of_frames(thread->call_track.frames, depth);
    known->next = *bucket_of(stacks, &site);
    *bucket_of(stacks, &site) = known;
    stacks->used = (size_t)((char *)(known->proof.words + known->proof.word_count) - stacks->store);
    return depth;
}

/* Leaves out the frames inside the stand-in's caller, so that each stack has one key. */
static size_t walk_from(struct thread *thread, const struct linked_frame *own)
{
    raw_frame *frames = thread->call_track.frames, first = unwind_frame_at(own->return_address - 1);
    size_t depth = unwind_caller(thread->stack, frames), inner = 0;

    while (inner < depth && frames[inner] != first)
        inner++;
    if (inner == depth)
        return depth;
    memmove(frames, frames + inner, (depth - inner) * sizeof *frames);
    return depth - inner;
}

struct stack_token known_stack_walk(struct thread *thread, const struct linked_frame *own,
                                    size_t *depth)
{
    struct thread_waits *waits = &thread->waits;

    if (++waits->walks == WALKS_BEFORE_STORE && waits->is_on)
        waits->known_stacks = map_pages(sizeof *waits->known_stacks);
    *depth = waits->known_stacks && !known_stack_find(thread, own).key ? learn(thread, own) : 0;
    if (!*depth)
        *depth = walk_from(thread, own);
    waits->walk_credit_ns -= WALK_NS + FRAME_NS * (int64_t)*depth;
    return (struct stack_token){known_stack_find(thread, own).known,
                                key_of_frames(thread->call_track.frames, *depth)};
}

void known_stacks_free(struct thread *thread)
{
    if (thread->waits.known_stacks)
        SYSCALL(munmap, thread->waits.known_stacks, sizeof *thread->waits.known_stacks);
    thread->waits.known_stacks = NULL;
}
