#include "compat/gptl/threads.h"

#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"

#include <stdatomic.h>
#include <unistd.h>

/* Null in a program without OpenMP. */
#define OPENMP __attribute__((weak, visibility("default")))
OPENMP int omp_get_level(void);
OPENMP int omp_get_ancestor_thread_num(int level);
OPENMP int omp_get_team_size(int level);
OPENMP int omp_get_max_threads(void);

static _Atomic int thread_count;
static _Atomic bool has_team;
static _Thread_local struct {
    uint32_t session;
    int index;
} own;

static int openmp_level(void)
{
    return omp_get_level && omp_get_ancestor_thread_num && omp_get_team_size ? omp_get_level() : 0;
}

/* The outermost team is the lowest digit, so a thread keeps its number in the teams that it leads.
 * 0 says nothing: every thread that OpenMP did not start has it. */
static int openmp_number(void)
{
    int number = 0;

    for (int level = openmp_level(); level > 0; level--)
        number = number * omp_get_team_size(level) + omp_get_ancestor_thread_num(level);
    return number;
}

static int take_index(bool initializes)
{
    int number = openmp_number();

    if (number == 0)
        return initializes || (openmp_level() > 0 && gettid() == getpid()) ? 0 : thread_count++;
    has_team = true;
    for (int seen = thread_count; seen <= number;)
        if (atomic_compare_exchange_weak(&thread_count, &seen, number + 1))
            break;
    return number;
}

void gptl_threads_begin(void)
{
    thread_count = 1;
    has_team = false;
    own.index = take_index(true);
    own.session = gptl.session;
}

int gptl_thread_index(void)
{
    if (own.session != gptl.session) {
        own.index = take_index(false);
        own.session = gptl.session;
    }
    return own.index;
}

int gptl_thread_count(void)
{
    int count = thread_count, most = gptl_option(GPTLmaxthreads);

    return count < most ? count : most;
}

int gptl_team_size(void)
{
    int count = gptl_thread_count(), most = gptl_option(GPTLmaxthreads);
    int team = has_team && omp_get_max_threads ? omp_get_max_threads() : 0;

    return team <= count ? count : team < most ? team : most;
}

int gptl_thread_chosen(const char *call, int t)
{
    int index = t < 0 ? gptl_thread_index() : t, most = gptl_option(GPTLmaxthreads);

    return index < most
               ? index
               : gptl_error(call, "thread %d is beyond GPTLmaxthreads, which is %d", index, most);
}
