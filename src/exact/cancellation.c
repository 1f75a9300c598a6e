#include "exact/cancellation.h"

#include "exact/loader.h"
#include "runtime/core/recording.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>

static void *cancel_self(void *unused)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_cancel(pthread_self());
    return unused;
}

/* Then no thread cancels natively; and the helper, too, would start a count and need a helper. */
static bool translates_every_thread(void)
{
    for (uint32_t i = 0; is_recording() && i < recording.run->event_count; i++)
        if (recording.run->events[i].source == RAW_EVENT_EXACT)
            return true;
    return false;
}

void cancellation_prepare(void)
{
    static atomic_bool is_done;
    pthread_t thread;

    if (is_done || __libc_single_threaded || translates_every_thread() ||
        !loader_has("libgcc_s.so"))
        return;
    int saved_errno = errno, state;
    unsigned long mask = change_real_mask(SIG_SETMASK, ~0UL);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    if (pthread_create(&thread, NULL, cancel_self, NULL) == 0)
        is_done = pthread_join(thread, NULL) == 0;
    pthread_setcancelstate(state, NULL);
    change_real_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}
