/* The calls that -finstrument-functions puts in every function. A longjmp skips the exit hook, as
 * does an exception in code from Clang. So each thread lists its open calls with their places on
 * the stack, and a call ends at the first hook that finds its frame gone. */
#include "common/base/syscall.h"
#include "compat/gptl/instrument/functions.h"
#include "compat/gptl/state.h"
#include "compat/gptl/timing.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

enum { FIRST_CAPACITY = 256, SEARCHED_WORDS = 128 };

struct call {
    void *function;
    void *return_address; /* an inlined function has that of its host */
    void *site;           /* where it called the entry hook */
    void **stack;         /* its stack pointer there */
    const char *timer;    /* NULL if none was started */
};

static _Thread_local struct {
    struct call *calls;
    size_t count, capacity;
    uint32_t session;
    void **volatile running_hook; /* its caller's stack pointer, or NULL */
} own;

static pthread_key_t cleanup_key;
static bool has_cleanup_key;

PUBLIC void enter_hook(void *function, void *return_address) __asm__("__cyg_profile_func_enter");
PUBLIC void exit_hook(void *function, void *return_address) __asm__("__cyg_profile_func_exit");

static void free_calls(void *calls)
{
    munmap(calls, own.capacity * sizeof *own.calls);
    own.calls = NULL;
    own.count = own.capacity = 0;
}

__attribute__((constructor)) static void make_cleanup_key(void)
{
    has_cleanup_key = pthread_key_create(&cleanup_key, free_calls) == 0;
}

__attribute__((noinline, cold)) static bool grow_calls(void)
{
    int saved_errno = errno;
    size_t size = own.capacity * sizeof *own.calls;
    size_t new_size = size ? 2 * size : FIRST_CAPACITY * sizeof *own.calls;
    void *calls = size ? mremap(own.calls, size, new_size, MREMAP_MAYMOVE) : map_pages(new_size);
    bool has_grown = calls && calls != MAP_FAILED;

    if (has_grown) {
        own.calls = calls;
        own.capacity = new_size / sizeof *own.calls;
        if (has_cleanup_key)
            pthread_setspecific(cleanup_key, calls);
    }
    errno = saved_errno;
    return has_grown;
}

/* False if the hook is to do nothing: GPTL is not set up, or this is a call from within a hook,
 * by a signal handler or the program's malloc. A hook that was left by longjmp does not count. */
static inline bool claim_thread(void **stack)
{
    if (!gptl.is_initialized || stack < own.running_hook)
        return false;
    own.running_hook = stack;
    if (own.session != gptl.session) { /* GPTLfinalize has dropped the open calls' timers */
        own.session = gptl.session;
        own.count = 0;
    }
    return true;
}

static inline void end_calls_from(size_t index)
{
    while (own.count > index) {
        const char *timer = own.calls[--own.count].timer;

        if (timer)
            gptl_try_stop(timer);
    }
}

/* A place in the new call's frame, at or below its return address. Its callers lie above that. */
static inline void **top_of_frame(const struct call *call)
{
    void **word = call->stack;

    while (word < call->stack + SEARCHED_WORDS && *word != call->return_address)
        word++;
    return word;
}

/* How many of the listed calls still have frames, now that `next` begins. */
static inline size_t count_alive(const struct call *next)
{
    void **top = top_of_frame(next);
    size_t alive = own.count;

    for (size_t i = own.count; i-- > 0 && own.calls[i].stack <= top;) {
        const struct call *call = &own.calls[i];
        bool may_share_frame =
            call->return_address == next->return_address && call->site != next->site;

        if (!may_share_frame)
            alive = i;
    }
    return alive;
}

/* That stack may lie above the thread's own. */
static bool is_on_signal_stack(void)
{
    stack_t stack;

    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}

void enter_hook(void *function, void *return_address)
{
    struct call call = {function, return_address, __builtin_return_address(0),
                        __builtin_dwarf_cfa(), NULL};

    if (!claim_thread(call.stack))
        return;
    size_t alive = count_alive(&call);
    if (alive < own.count && !is_on_signal_stack())
        end_calls_from(alive);
    if (own.count < own.capacity || grow_calls()) {
        const char *name = gptl.is_disabled ? NULL : function_name(function);
        struct call *listed = &own.calls[own.count++];

        *listed = call;
        if (name && GPTLstart(name) == 0)
            listed->timer = name;
    }
    own.running_hook = NULL;
}

/* The listed call that is returning, or `own.count` if it is not listed. With recursion there may
 * be several of its function: it is the outermost whose stack pointer is not above `stack`. */
static inline size_t find_returning(const void *function, void **stack)
{
    size_t found = own.count;

    for (size_t i = own.count; i-- > 0;) {
        const struct call *call = &own.calls[i];

        if (call->stack > stack) /* after alloca, the function's own may be above */
            return found == own.count && call->function == function ? i : found;
        if (call->function == function)
            found = i;
        if (found == i && call->stack == stack)
            break;
    }
    return found;
}

void exit_hook(void *function, void *return_address)
{
    void **stack = __builtin_dwarf_cfa();

    if (!claim_thread(stack))
        return;
    /* If the function jumped here as its last act, `stack` is already its caller's. */
    bool is_tail_call = __builtin_return_address(0) == return_address;
    end_calls_from(find_returning(function, is_tail_call ? stack - 1 : stack));
    own.running_hook = NULL;
}
