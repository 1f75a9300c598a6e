/* Uses every signal beside an overflow handler: own_signals HOW EVENT. It handles, blocks, ignores
 * or resets them all, or cancels a thread, and then ends by an exec with the set still running.
 * It makes 2050 page faults and 2050 FLOPs, with a threshold of 100. It prints the calls of the
 * overflow handler, and then the signals that reached the program. */
#include <papi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 2050, THRESHOLD = 100 };

static volatile int calls, strays;

static void on_overflow(int set, void *address, long long events, void *context)
{
    (void)set, (void)address, (void)events, (void)context;
    calls++;
}

static void on_signal(int number)
{
    (void)number;
    strays++;
}

static void *wait_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void cancel_a_thread(void)
{
    pthread_t thread;
    void *result;

    pthread_create(&thread, NULL, wait_for_ever, NULL);
    usleep(5000);
    if (pthread_cancel(thread) != 0 || pthread_join(thread, &result) != 0 ||
        result != PTHREAD_CANCELED)
        exit(1);
}

static void use_signals(const char *how)
{
    void (*action)(int) = strcmp(how, "handle") == 0   ? on_signal
                          : strcmp(how, "ignore") == 0 ? SIG_IGN
                                                       : SIG_DFL;
    sigset_t all;

    for (int number = 1; number < NSIG; number++)
        signal(number, action);
    sigfillset(&all);
    if (strcmp(how, "block") == 0)
        sigprocmask(SIG_BLOCK, &all, NULL);
}

static void touch_pages(void)
{
    volatile char *pages =
        mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)pages, PAGES * PAGE, MADV_NOHUGEPAGE);
    for (int i = 0; i < PAGES; i++)
        pages[i * PAGE] = 1;
}

/* Until the timer has polled at least once more. */
static void add_and_spin(void)
{
    for (int i = 0; i < PAGES; i++)
        __asm__ volatile("addsd %%xmm0, %%xmm0" ::: "xmm0");
    for (clock_t end = clock() + 2 * CLOCKS_PER_SEC; !calls && clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

int main(int count, char **words)
{
    int set = PAPI_NULL, code;
    sigset_t pending;

    if (count != 3 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 2;
    if (strcmp(words[1], "cancel") == 0)
        cancel_a_thread();
    if (PAPI_create_eventset(&set) || PAPI_event_name_to_code(words[2], &code) ||
        PAPI_add_event(set, code) || PAPI_overflow(set, code, THRESHOLD, 0, on_overflow) ||
        PAPI_start(set))
        return 2;
    use_signals(words[1]);
    if (strcmp(words[1], "cancel") == 0)
        cancel_a_thread();
    touch_pages();
    add_and_spin();
    sigpending(&pending);
    for (int number = 1; number < SIGRTMAX; number++)
        strays += sigismember(&pending, number) == 1;
    printf("%d %d\n", calls, strays);
    fflush(stdout);
    return execlp("true", "true", NULL);
}
