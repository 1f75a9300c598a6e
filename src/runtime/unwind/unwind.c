#include "runtime/unwind/unwind.h"

#include "common/base/bulky.h"
#include "common/base/limit_share.h"
#include "runtime/unwind/pair_cache.h"
#include "runtime/unwind/walk.h"

enum {
    FIRST_SET_BITS = 8, /* 1024 rules in 16 KiB */
    LAST_SET_BITS = 14,
    GENERATED_KEY_WORDS = 5,
    /* A walk must take less time than there is between two samples. */
    MAX_FRAMES_WALKED = 1 << 17,
    INNER_FRAMES = RAW_MAX_DEPTH / 2,
    OUTER_START = INNER_FRAMES + 1,
    OUTER_FRAMES = RAW_MAX_DEPTH - OUTER_START,
};

/* From a frame to its rule. A return address and an interrupted instruction are judged apart. */
BULKY static struct pair_set first_rules[1 << FIRST_SET_BITS];
static const uint64_t interrupted_key = 1ULL << 47;

/* A larger cache takes over as the misses grow, so that a small program pays for few pages. Rules
 * are then merely worked out again. This is its address plus its number of bits, or 0. */
static _Atomic uintptr_t later_rules;
static atomic_uint misses;

struct rule_cache {
    struct pair_set *sets;
    unsigned bits;
};

static struct rule_cache rule_cache(void)
{
    uintptr_t word = atomic_load_explicit(&later_rules, memory_order_acquire);

    return word ? (struct rule_cache){(void *)(word - word % PAGE_BYTES), word % PAGE_BYTES}
                : (struct rule_cache){first_rules, FIRST_SET_BITS};
}

const struct loaded *walk_locate(struct walk *walk, uintptr_t address)
{
    struct loaded *loaded = &walk->recent[walk->objects_met % RECENT_OBJECTS];

    for (unsigned i = 0; i < RECENT_OBJECTS && i < walk->objects_met; i++)
        if (address - walk->recent[i].start < walk->recent[i].size)
            return &walk->recent[i];
    if (!loaded_find(address, walk->at.is_guess, &walk->at.memory, loaded))
        return NULL;
    walk->objects_met++;
    return loaded;
}

/* One caller meets the count. The old cache stays, since other walks may be in it. */
static void count_miss(unsigned bits)
{
    size_t size = sizeof(struct pair_set) << (bits + 2);

    if (bits >= LAST_SET_BITS || ++misses != (unsigned)PAIR_WAYS << bits ||
        size > share_of_limit(RLIMIT_AS) / 4)
        return;
    void *larger = map_pages(size);
    if (larger)
        later_rules = (uintptr_t)larger + bits + 2;
}

/* Generated code may be replaced at any time, so its key is a digest of the bytes around. */
static uint64_t key_of_generated(struct position *at, uint64_t place)
{
    uintptr_t start = at->registers.value[PROGRAM_COUNTER] - WORD_BYTES;
    uint64_t key = hash_number(place), word;

    for (unsigned i = 0; i < GENERATED_KEY_WORDS; i++)
        if (memory_read(&at->memory, start + i * WORD_BYTES, &word))
            key = hash_number(key ^ word);
    return key | 1;
}

rule walk_rule(struct position *at, const struct loaded *loaded, raw_frame frame)
{
    uint64_t key = at->is_return ? frame : frame | interrupted_key;

    if (__builtin_expect(!loaded, 0))
        key = key_of_generated(at, key);

    struct rule_cache cache = rule_cache();
    struct pair_set *set = pair_set_of(cache.sets, cache.bits, key);
    rule found;

    if (__builtin_expect(!pair_get(set, key, &found), 0)) {
        uintptr_t pc = at->registers.value[PROGRAM_COUNTER];

        found = loaded ? rule_for_object(loaded, pc, at->is_return, &at->memory)
                       : rule_for_generated(pc, at->is_return, &at->memory);
        pair_put(set, key, found);
        count_miss(cache.bits);
    }
    return found;
}

/* How far a walk goes, and where it notes the outermost frames, if anywhere. */
struct reach {
    size_t frames;
    struct cut_stack *cut;
};

/* Past RAW_MAX_DEPTH, the outer part of the array is a ring of the latest frames. */
static void add_frame(const struct position *at, struct reach reach, raw_frame *frames,
                      size_t *count, raw_frame frame)
{
    size_t index = (*count)++;

    if (__builtin_expect(index >= RAW_MAX_DEPTH - CUT_WATCHED_FRAMES, 0)) {
        if (reach.cut)
            reach.cut->outermost[index % CUT_WATCHED_FRAMES] =
                at->registers.value[STACK_POINTER] - WORD_BYTES;
        if (index >= RAW_MAX_DEPTH)
            index = OUTER_START + (index - OUTER_START) % OUTER_FRAMES;
    }
    frames[index] = frame;
}

static void reverse(raw_frame *frames, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        raw_frame first = frames[i];

        frames[i] = frames[count - 1 - i];
        frames[count - 1 - i] = first;
    }
}

static raw_frame omitted_marker(void)
{
    return raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_FRAMES_OMITTED);
}

static size_t finish(raw_frame *frames, size_t count)
{
    if (count <= RAW_MAX_DEPTH)
        return count;

    raw_frame *ring = frames + OUTER_START;
    size_t oldest = (count - OUTER_START) % OUTER_FRAMES;

    reverse(ring, oldest);
    reverse(ring + oldest, OUTER_FRAMES - oldest);
    reverse(ring, OUTER_FRAMES);
    frames[INNER_FRAMES] = omitted_marker();
    return RAW_MAX_DEPTH;
}

/* The common case, in a loop of its own: callers in the same object whose rules are cached and
 * simple. Stops at the first frame that is any other. */
static enum step walk_common_frames(struct position *at, const struct loaded *loaded,
                                    struct reach reach, raw_frame *restrict frames, size_t *count)
{
    const uintptr_t start = loaded->start, size = loaded->size;
    const raw_frame first = frame_in(loaded, start);
    const struct rule_cache cache = rule_cache();
    enum step step = STEP_CALLER;
    size_t added = *count;

    while (step == STEP_CALLER && added < reach.frames) {
        uintptr_t offset = at->registers.value[PROGRAM_COUNTER] - 1 - start;
        raw_frame frame = first + offset;
        rule how;

        if (offset >= size || !pair_get(pair_set_of(cache.sets, cache.bits, frame), frame, &how) ||
            rule_kind(how) != RULE_SIMPLE)
            break;
        add_frame(at, reach, frames, &added, frame);
        step = step_simple(at, how);
    }
    *count = added;
    return step;
}

/* The registers must be set. */
static size_t walk_stack(struct walk *walk, struct stack_bounds stack, bool skip,
                         struct reach reach, raw_frame *frames)
{
    struct position *at = &walk->at;
    const struct loaded *loaded = NULL;
    enum step step = STEP_CALLER;
    size_t count = 0;

    memory_init(&at->memory, stack, at->registers.value[STACK_POINTER]);
    at->is_return = at->is_guess = false;
    at->jumps = walk->objects_met = 0;
    for (; step == STEP_CALLER && count < reach.frames; skip = false) {
        uintptr_t address = at->registers.value[PROGRAM_COUNTER] - at->is_return;

        if (!loaded || address - loaded->start >= loaded->size)
            loaded = walk_locate(walk, address);

        raw_frame frame = frame_in(loaded, address);
        rule how = walk_rule(at, loaded, frame);
        enum rule_kind kind = rule_kind(how);

        if (kind == RULE_NOT_A_CALL_SITE)
            break;
        /* No call comes before these return addresses: they are their functions' first bytes.
         */
        if (kind == RULE_SIGNAL_RETURN || kind == RULE_COROUTINE_ROOT)
            frame += at->is_return;
        if (!skip)
            add_frame(at, reach, frames, &count, frame);
        step = step_by_rule(at, how, loaded);
        if (step == STEP_CALLER && loaded && at->is_return)
            step = walk_common_frames(at, loaded, reach, frames, &count);
    }
    if (step != STEP_ROOT || count == 0)
        add_frame(at, reach, frames, &count,
                  raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_CALLERS_UNKNOWN));
    return finish(frames, count);
}

static size_t walk_context(const ucontext_t *context, struct stack_bounds stack, struct reach reach,
                           raw_frame *frames)
{
    struct walk walk;

    registers_from_context(&walk.at.registers, context);
    return walk_stack(&walk, stack, false, reach, frames);
}

static uint64_t digest_outer_end(const ucontext_t *context, struct stack_bounds stack,
                                 const struct cut_stack *cut)
{
    struct registers registers;
    struct memory memory;
    uint64_t digest = 0, word;

    registers_from_context(&registers, context);
    memory_init(&memory, stack, registers.value[STACK_POINTER]);
    for (size_t i = 0; i < CUT_WATCHED_FRAMES; i++)
        if (memory_read(&memory, cut->outermost[i], &word))
            digest = hash_add(digest, word);
    return digest;
}

size_t unwind_context(const ucontext_t *context, struct stack_bounds stack, raw_frame *frames,
                      struct cut_stack *cut)
{
    size_t depth = walk_context(context, stack, (struct reach){MAX_FRAMES_WALKED, cut}, frames);

    cut->outer_start = 0;
    if (depth == RAW_MAX_DEPTH && frames[INNER_FRAMES] == omitted_marker()) {
        cut->outer_start = OUTER_START;
        cut->digest = digest_outer_end(context, stack, cut);
    }
    return depth;
}

size_t unwind_inner_end(const ucontext_t *context, struct stack_bounds stack, raw_frame *frames,
                        struct cut_stack *cut)
{
    size_t depth = walk_context(context, stack, (struct reach){CUT_INNER_FRAMES, NULL}, frames);

    if (depth <= CUT_INNER_FRAMES)
        return depth;
    frames[depth - 1] = omitted_marker();
    for (size_t i = 0; cut->outer_start != depth && i < OUTER_FRAMES; i++)
        frames[depth + i] = frames[cut->outer_start + i];
    cut->outer_start = depth;
    return depth + OUTER_FRAMES;
}

bool unwind_has_same_outer_end(const ucontext_t *context, struct stack_bounds stack,
                               const struct cut_stack *cut)
{
    return digest_outer_end(context, stack, cut) == cut->digest;
}

__attribute__((noinline)) size_t unwind_caller(struct stack_bounds stack, raw_frame *frames)
{
    struct walk walk;

    registers_capture(&walk.at.registers);
    return walk_stack(&walk, stack, true, (struct reach){MAX_FRAMES_WALKED, NULL}, frames);
}

raw_frame unwind_frame_at(uintptr_t address)
{
    struct memory memory;
    struct loaded loaded;

    memory_init(&memory, (struct stack_bounds){0}, 0);
    return frame_in(loaded_find(address, true, &memory, &loaded) ? &loaded : NULL, address);
}

bool unwind_has_frame_pointer(uintptr_t return_address)
{
    struct memory memory;
    struct loaded loaded;

    memory_init(&memory, (struct stack_bounds){0}, 0);
    if (!loaded_find(return_address - 1, true, &memory, &loaded))
        return false;

    rule how = rule_for_object(&loaded, return_address, true, &memory);

    return rule_kind(how) == RULE_SIMPLE && rule_base(how) == FRAME_POINTER &&
           rule_offset(how) == 2 * WORD_BYTES;
}
