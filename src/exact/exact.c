#include "exact/exact.h"

#include "exact/blocks.h"
#include "exact/cancellation.h"
#include "exact/decoder.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/loader.h"
#include "exact/recover.h"
#include "exact/signals.h"
#include "exact/system_calls.h"
#include "exact/translate.h"
#include "runtime/core/clock.h"
#include "runtime/sampler/signal_set.h"

#include <asm/prctl.h>
#include <pthread.h>

/* A start looks for new signal handlers this often at most, since that takes 64 system calls. */
enum { HANDLER_CHECK_NS = 1000000 };

static const void *_Atomic translated_return;
static _Atomic uint64_t next_check_ns;
static _Atomic unsigned long long unloads_seen;
static _Atomic uint32_t unseen_unloads; /* of objects that had copies, by native code */
static pthread_key_t exit_key;
static _Thread_local struct context *own_context;

/* A thread that ends translated gives its context back in its last system call. */
static void on_thread_exit(void *value)
{
    struct context *context = value;

    if (glue_context_if_translated()) {
        pthread_setspecific(exit_key, context); /* a later destructor may yet stop */
        return;
    }
    own_context = NULL;
    context->is_taken = false;
}

static void set_up(void)
{
    enum exact_trouble trouble;

    if (!engine_init() || !translate_init() || pthread_key_create(&exit_key, on_thread_exit) != 0)
        return;
    system_calls_init();
    clock_init();
    const struct block *block = translate((struct target){(uintptr_t)glue_return, 0}, &trouble);
    translated_return = block ? block->code : NULL;
}

static unsigned long long count_unloads(void)
{
    return engine.observer ? 0 : loader_unloads();
}

/* Other threads may be running the copies of the objects that stayed. */
static void forget_unloaded(void)
{
    for (const struct origin *origin = origin_list(); origin; origin = origin->next) {
        if (!origin->is_loaded || origin_is_unchanged(origin))
            continue;
        unseen_unloads += origin->blocks != NULL;
        blocks_on_change(origin->low, origin->high - origin->low, MEMORY_GONE);
    }
}

/* No thread of a torn process is translated: a fork by one that is holds the lock. */
static void start_over(void)
{
    blocks_forget_all();
    translated_return = NULL;
    engine.is_torn = false;
}

/* Learns what native code has done. */
static void catch_up(unsigned long long unloads)
{
    cancellation_prepare();
    unsigned long mask = change_real_mask(SIG_SETMASK, ~0UL);
    engine_lock();
    if (engine.is_torn)
        start_over();
    if (!translated_return)
        set_up();
    if (unloads != unloads_seen)
        forget_unloaded();
    if (translated_return)
        signals_wrap_all();
    unloads_seen = unloads;
    next_check_ns = clock_now() + HANDLER_CHECK_NS;
    engine_unlock();
    change_real_mask(SIG_SETMASK, mask);
}

/* A thread may have run stale copies of an object that a native thread unloaded meanwhile. */
static void check_unloads(struct context *context)
{
    unsigned long long unloads = count_unloads();

    if (unloads != unloads_seen)
        catch_up(unloads);
    if (!context->trouble && context->unseen_unloads != unseen_unloads)
        context->trouble = EXACT_BAD_CODE;
}

/* A new thread inherits its creator's %gs, which may be a context. */
static bool is_gs_free(void)
{
    const struct context *base = NULL, *context = context_list();

    SYSCALL(arch_prctl, ARCH_GET_GS, &base);
    while (context && context != base)
        context = context->next;
    return context == base;
}

static enum exact_trouble adopt_thread(void)
{
    if (!is_gs_free())
        return EXACT_USES_GS;
    struct context *context = context_take();
    if (!context || !context_attach(context))
        return EXACT_NO_MEMORY;
    own_context = context;
    if (!engine.observer)
        pthread_setspecific(exit_key, context);
    return EXACT_WHOLE;
}

static struct context *context_of_caller(void)
{
    struct context *context = glue_context_if_translated();

    return context ? context : own_context;
}

enum exact_trouble exact_start(void)
{
    struct context *context = context_of_caller();

    if (context && context->starts) {
        context->starts++;
        return EXACT_WHOLE;
    }
    if (context && context->trouble == EXACT_USES_GS)
        return EXACT_USES_GS;
    if (!translated_return && !decoder_is_usable())
        return EXACT_OTHER_ZYDIS;
    unsigned long long unloads = count_unloads();
    bool must_catch_up = !engine_is_known_whole() || !translated_return || !context ||
                         unloads != unloads_seen || clock_now() >= next_check_ns;
    if (must_catch_up)
        catch_up(unloads);
    enum exact_trouble trouble = !translated_return ? EXACT_NO_MEMORY
                                 : context          ? EXACT_WHOLE
                                                    : adopt_thread();
    if (trouble)
        return trouble;
    own_context->starts = 1;
    own_context->trouble = EXACT_WHOLE;
    own_context->may_miss_handlers = !must_catch_up;
    own_context->unseen_unloads = unseen_unloads;
    glue_enter(translated_return);
    return EXACT_WHOLE;
}

void exact_stop(void)
{
    struct context *context = context_of_caller();

    if (!context || !context->starts || --context->starts)
        return;
    if (!context->trouble && !glue_context_if_translated())
        context->trouble = EXACT_ESCAPED;
    glue_escape();
    check_unloads(context);
}

enum exact_trouble exact_read(struct exact_counts *counts)
{
    struct context *context = context_of_caller();

    if (!context) {
        *counts = (struct exact_counts){0};
        return EXACT_WHOLE;
    }
    context_sum(context);
    *counts = context->totals;
    if (!context->trouble && context->starts && !glue_context_if_translated())
        return EXACT_ESCAPED;
    return context->trouble;
}

void exact_map_context(ucontext_t *context)
{
    if (recover_is_translated(context))
        recover_registers(context, glue_own_context());
}

enum exact_trouble exact_count_process(const struct exact_observer *observer)
{
    engine.observer = observer;
    return exact_start();
}
