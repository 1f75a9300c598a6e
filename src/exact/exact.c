#include "exact/exact.h"

#include "exact/blocks.h"
#include "exact/debugger.h"
#include "exact/decoder.h"
#include "exact/delivery.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/native_actions.h"
#include "exact/recover.h"
#include "exact/sequences.h"
#include "exact/signals.h"
#include "exact/system_calls.h"
#include "exact/translate.h"
#include "runtime/core/clock.h"
#include "runtime/core/translation.h"
#include "runtime/sampler/signal_set.h"

#include <asm/prctl.h>
#include <pthread.h>

/* Handlers that were installed past libc are looked for this often, since that takes 64 system
 * calls. */
enum { HANDLER_CHECK_NS = 10000000 };

static const void *_Atomic translated_return;
static _Atomic uint64_t next_check_ns;
/* What native code was found to have done: unloaded objects that had copies, installed handlers. */
static _Atomic uint32_t unseen_unloads, unseen_handlers;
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

static void map_context(ucontext_t *context)
{
    if (!recover_is_translated(context))
        return;
    recover_registers(context, glue_own_context());
    /* A thread that meets no new code gives no other chance. */
    if (debugger_is_check_due(clock_now())) {
        engine_lock();
        debugger_check(true);
        engine_unlock();
    }
}

static void set_up(void)
{
    static const struct translator translator = {map_context, recover_address,
                                                 native_action_change_here, delivery_take_over};
    enum exact_trouble trouble;

    if (!engine_init() || !translate_init() || pthread_key_create(&exit_key, on_thread_exit) != 0)
        return;
    translation_announce(&translator);
    system_calls_init();
    clock_init();
    decoder_isolate();
    if (!engine.observer)
        native_actions_follow();
    const struct block *block = translate((struct target){(uintptr_t)glue_return, 0}, &trouble);
    translated_return = block ? block->code : NULL;
}

/* Other threads may be running the copies of the objects that stayed. */
static void forget_unloaded(void)
{
    for (struct origin *origin = origin_list(); origin; origin = origin->next) {
        if (!origin_may_be_gone(origin) || origin_confirm(origin))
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

static void look_for_handlers(void)
{
    if (clock_now() < next_check_ns)
        return;
    unseen_handlers += signals_wrap_all();
    next_check_ns = clock_now() + (native_actions_are_followed() ? HANDLER_CHECK_NS : 0);
}

static bool is_behind(void)
{
    uint64_t now_ns = translated_return ? clock_now() : UINT64_MAX;

    if (!engine_is_known_whole() || now_ns >= next_check_ns || debugger_is_check_due(now_ns))
        return true;
    for (const struct origin *origin = origin_list(); origin; origin = origin->next)
        if (origin_may_be_gone(origin))
            return true;
    return false;
}

/* Learns what native code has done. A translated caller is native meanwhile. */
static void catch_up(void)
{
    unsigned long mask = change_real_mask(SIG_SETMASK, ~0UL);
    bool was_translated = glue_context_if_translated();

    glue_escape();
    engine_lock();
    if (engine.is_torn)
        start_over();
    if (!translated_return)
        set_up();
    forget_unloaded();
    if (translated_return) {
        look_for_handlers();
        debugger_check(false);
    }
    engine_unlock();
    if (was_translated)
        glue_enter(translated_return);
    change_real_mask(SIG_SETMASK, mask);
}

/* The thread may have run stale copies of an unloaded object, or a handler that had no thunk. */
static void check_for_unseen(struct context *context)
{
    if (engine.observer || context->trouble)
        return;
    if (is_behind())
        catch_up();
    if (context->unseen_unloads != unseen_unloads)
        context->trouble = EXACT_BAD_CODE;
    else if (context->unseen_handlers != unseen_handlers)
        context->trouble = EXACT_ESCAPED;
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
    sequences_use_libc_area(context);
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
    if (is_behind())
        catch_up();
    enum exact_trouble trouble = !translated_return ? EXACT_NO_MEMORY
                                 : context          ? EXACT_WHOLE
                                                    : adopt_thread();
    if (trouble)
        return trouble;
    own_context->starts = 1;
    own_context->trouble = EXACT_WHOLE;
    own_context->unseen_handlers = unseen_handlers;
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
    check_for_unseen(context);
}

enum exact_trouble exact_read(struct exact_counts *counts)
{
    struct context *context = context_of_caller();

    if (!context) {
        *counts = (struct exact_counts){0};
        return EXACT_WHOLE;
    }
    if (context->starts)
        check_for_unseen(context);
    context_sum(context);
    *counts = context->totals;
    if (!context->trouble && context->starts && !glue_context_if_translated())
        return EXACT_ESCAPED;
    return context->trouble;
}

enum exact_trouble exact_count_process(const struct exact_observer *observer)
{
    engine.observer = observer;
    return exact_start();
}
