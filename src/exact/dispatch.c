#include "exact/dispatch.h"

#include "exact/blocks.h"
#include "exact/cache.h"
#include "exact/debugger.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/recover.h"
#include "exact/sequences.h"
#include "exact/system_calls.h"
#include "exact/translate.h"

void dispatch_harvest(const struct context *context)
{
    if (engine.observer)
        engine.observer->harvest(&(struct exact_harvest){context->tid, context->serial,
                                                         engine.counters, context->counters,
                                                         engine.counter_count});
}

void dispatch_ending(const struct context *context, bool is_exit)
{
    if (context->is_guest) {
        dispatch_harvest(context);
    } else if (engine.observer) {
        for (const struct context *other = context_list(); other; other = other->next)
            if (other->is_taken)
                dispatch_harvest(other);
        engine.observer->settled(is_exit);
    }
}

void dispatch_trouble(struct context *context, uintptr_t address, enum exact_trouble trouble)
{
    context->trouble = trouble;
    dispatch_harvest(context);
    if (engine.observer)
        engine.observer->trouble(trouble, address);
}

void dispatch_natively(struct context *context, uintptr_t address, enum exact_trouble trouble)
{
    context->pc = address;
    context->key = 0;
    context->destination =
        (const void *)(trouble == EXACT_USES_GS ? (uintptr_t)glue_give_back_gs : address);
    dispatch_trouble(context, address, trouble);
}

static void go_to(struct context *context, struct target target, const struct block *block,
                  enum exact_trouble trouble)
{
    if (!block) {
        dispatch_natively(context, target.address, trouble);
        return;
    }
    context->pc = target.address;
    context->key = target.key;
    context->destination = block->code;
}

void dispatch_to(struct context *context, struct target target)
{
    enum exact_trouble trouble = EXACT_WHOLE;

    sequences_resume(context, target.address);
    const struct block *block = translate(target, &trouble);

    go_to(context, target, block, trouble);
}

static void follow_branch(struct context *context, struct stub *stub, struct target target)
{
    dispatch_to(context, target);
    if (cache_region_of((uintptr_t)context->destination))
        cache_link(stub, context->destination);
}

static void follow_indirect(struct context *context, struct target target)
{
    enum exact_trouble trouble = EXACT_WHOLE;

    sequences_resume(context, target.address);
    const struct block *block = translate_indirect(target, &trouble);

    go_to(context, target, block, trouble);
}

/* A thread whose area the translator does not know would abort for ever. */
static void abort_sequence(struct context *context, struct target at)
{
    const struct sequence *sequence = sequence_at(at.address);
    struct target handler = {sequence ? sequence->abort : at.address, at.key};

    recover_add_runs(context, at, -1);
    if (context->descriptor == &context->no_descriptor) {
        context->no_descriptor = 0;
        dispatch_natively(context, handler.address, EXACT_BAD_CODE);
        return;
    }
    *context->descriptor = 0;
    dispatch_to(context, handler);
}

void dispatch(struct context *context)
{
    struct stub *stub = context->stub;
    struct target target = {stub->address, stub->key};

    engine_lock();
    debugger_check(false);
    switch ((enum stub_kind)stub->kind) {
    case STUB_BRANCH:
        follow_branch(context, stub, target);
        break;
    case STUB_INDIRECT:
        follow_indirect(context, (struct target){context->pc, stub->key});
        break;
    case STUB_SYSTEM_CALL:
        system_call_make(context, target);
        break;
    case STUB_ABORT:
        abort_sequence(context, target);
        break;
    case STUB_STALE:
        blocks_kill_if_changed(target);
        dispatch_to(context, target);
        break;
    }
    engine_unlock();
}
