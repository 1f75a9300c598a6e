#include "runtime/unwind/proof.h"

#include "runtime/unwind/walk.h"

/* Where the walk's frame pointer came from, if not from a word of the stack. */
enum { FROM_CALL_SITE = 0, ALREADY_PROVEN = 1 };

struct prover {
    struct walk walk;
    struct proof *proof;
    struct stack_bounds stack;
    uintptr_t frame_pointer_source;
};

static bool rely_on_word(struct prover *prover, uintptr_t address, uint64_t value)
{
    struct proof *proof = prover->proof;

    if (proof->word_count == PROOF_WORDS || address < proof->site.stack_pointer ||
        address > prover->stack.high - WORD_BYTES)
        return false;
    proof->words[proof->word_count].address = address;
    proof->words[proof->word_count++].value = value;
    return true;
}

static bool rely_on_frame_pointer(struct prover *prover)
{
    uintptr_t source = prover->frame_pointer_source;

    prover->frame_pointer_source = ALREADY_PROVEN;
    prover->proof->needs_frame_pointer |= source == FROM_CALL_SITE;
    return source <= ALREADY_PROVEN ||
           rely_on_word(prover, source, prover->walk.at.registers.value[FRAME_POINTER]);
}

static bool rely_on_object(struct proof *proof, const struct loaded *loaded, uintptr_t address)
{
    if (loaded->is_permanent)
        return true;
    for (uint32_t i = 0; i < proof->object_count; i++)
        if (proof->objects[i].object == loaded->object && proof->objects[i].bias == loaded->bias)
            return true;
    if (proof->object_count == PROOF_OBJECTS)
        return false;
    proof->objects[proof->object_count].address = address;
    proof->objects[proof->object_count].bias = loaded->bias;
    proof->objects[proof->object_count++].object = loaded->object;
    return true;
}

static unsigned frame_pointer_save(rule how)
{
    unsigned index = 0;

    while (callee_saved_register(index) != FRAME_POINTER)
        index++;
    return rule_saves(how) >> index * SAVE_BITS & SAVE_LOST;
}

static bool prove_step(struct prover *prover, rule how)
{
    const uint64_t *value = prover->walk.at.registers.value;
    unsigned save = frame_pointer_save(how);

    if (rule_kind(how) != RULE_SIMPLE && rule_kind(how) != RULE_TRACED)
        return false;
    if (rule_base(how) != STACK_POINTER &&
        (rule_base(how) != FRAME_POINTER || !rely_on_frame_pointer(prover)))
        return false;
    if (step_simple(&prover->walk.at, how) != STEP_CALLER)
        return false;

    uintptr_t return_slot = value[STACK_POINTER] - WORD_BYTES;

    prover->walk.at.is_guess |= rule_kind(how) == RULE_TRACED;
    if (save)
        prover->frame_pointer_source = return_slot - save * WORD_BYTES;
    return rely_on_word(prover, return_slot, value[PROGRAM_COUNTER]);
}

static void start_at(struct walk *walk, const struct call_site *site, struct stack_bounds stack)
{
    struct position *at = &walk->at;

    at->registers.value[PROGRAM_COUNTER] = site->return_address;
    at->registers.value[STACK_POINTER] = site->stack_pointer;
    at->registers.value[FRAME_POINTER] = site->frame_pointer;
    at->registers.known = ALWAYS_KNOWN | 1U << FRAME_POINTER;
    memory_init(&at->memory, stack, site->stack_pointer);
    at->is_return = true;
    at->is_guess = false;
    at->jumps = walk->objects_met = 0;
}

size_t unwind_with_proof(const struct call_site *site, struct stack_bounds stack, raw_frame *frames,
                         struct proof *proof)
{
    struct prover prover;
    const struct loaded *loaded = NULL;

    if (site->stack_pointer < stack.low || site->stack_pointer >= stack.high)
        return 0;
    proof->site = *site;
    proof->needs_frame_pointer = false;
    proof->word_count = proof->object_count = 0;
    prover.proof = proof;
    prover.stack = stack;
    prover.frame_pointer_source = FROM_CALL_SITE;
    start_at(&prover.walk, site, stack);
    for (size_t count = 0;;) {
        uintptr_t address = prover.walk.at.registers.value[PROGRAM_COUNTER] - 1;

        if (!loaded || address - loaded->start >= loaded->size) {
            loaded = walk_locate(&prover.walk, address);
            if (!loaded || !rely_on_object(proof, loaded, address))
                return 0;
        }
        frames[count] = frame_in(loaded, address);

        rule how = walk_rule(&prover.walk.at, loaded, frames[count++]);

        if (rule_kind(how) == RULE_ROOT)
            return count;
        if (!prove_step(&prover, how))
            return 0;
    }
}

/* Each is asked for only once the frames inside it are proven, so its code is on the stack. */
static bool objects_remain(const struct proof *proof)
{
    struct memory memory;
    struct loaded loaded;

    memory_init(&memory, (struct stack_bounds){0}, 0);
    for (uint32_t i = 0; i < proof->object_count; i++)
        if (!loaded_find(proof->objects[i].address, false, &memory, &loaded) ||
            loaded.object != proof->objects[i].object || loaded.bias != proof->objects[i].bias)
            return false;
    return true;
}

bool proof_holds(const struct proof *proof, const struct call_site *site)
{
    if (site->return_address != proof->site.return_address ||
        site->stack_pointer != proof->site.stack_pointer ||
        (proof->needs_frame_pointer && site->frame_pointer != proof->site.frame_pointer))
        return false;
    for (uint32_t i = 0; i < proof->word_count; i++)
        if (memory_word(proof->words[i].address) != proof->words[i].value)
            return false;
    return !proof->object_count || objects_remain(proof);
}
