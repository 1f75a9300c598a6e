#include "exact/dispatch.h"

#include "exact/blocks.h"
#include "exact/cache.h"
#include "exact/engine.h"
#include "exact/system_calls.h"
#include "exact/translate.h"

void dispatch_harvest(const struct context *context)
{
    if (engine.observer)
        engine.observer->harvest(&(struct exact_harvest){context->tid, context->serial,
                                                         engine.counters, context->counters,
                                                         engine.counter_count});
}

void dispatch_natively(struct context *context, uintptr_t address, enum exact_trouble trouble)
{
    context->pc = address;
    context->key = 0;
    context->destination = (const void *)address;
    context->trouble = trouble;
    dispatch_harvest(context);
    if (engine.observer)
        engine.observer->trouble(trouble, address);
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
    const struct block *block = translate_indirect(target, &trouble);

    go_to(context, target, block, trouble);
}

static void replace_stale(struct context *context, struct target target)
{
    struct block *stale = blocks_find(target);

    if (stale)
        blocks_kill(stale);
    dispatch_to(context, target);
}

void dispatch(struct context *context)
{
    struct stub *stub = context->stub;
    struct target target = {stub->address, stub->key};

    engine_lock();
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
    case STUB_STALE:
        replace_stale(context, target);
        break;
    }
    engine_unlock();
}
