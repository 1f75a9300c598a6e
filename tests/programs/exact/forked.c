/* Forks beside a thread that keeps the translator busy. Each child counts that thread's newest
 * code, whose copy may have been half made. */
#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

/* A routine is many jumps to the next instruction, each a block, and a return. They are not
 * generated, since such code is copied one block at a time. */
enum { JUMPS = 200, ROUTINE_BYTES = 2 * JUMPS + 1, ROUTINES = 400 };
__asm__(".pushsection .text; routines: .rept 400; .fill 200, 2, 0x0072; ret; .endr; .popsection");

typedef void routine(void);

extern const char routines[];
static routine *_Atomic newest = (routine *)routines;
static atomic_bool is_done;

static void *count_new_code(void *unused)
{
    for (size_t i = 0; i < ROUTINES; i++) {
        newest = (routine *)(routines + i * ROUTINE_BYTES);
        CHECK_EQUAL(instructions_of(newest), JUMPS);
    }
    is_done = true;
    return unused;
}

static int count_in_child(void *unused)
{
    (void)unused;
    CHECK_EQUAL(instructions_of(newest), JUMPS);
    _exit(0);
}

static void wait_for(pid_t child)
{
    int status;

    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

static void fork_once(void)
{
    pid_t child = fork();

    if (child == 0) {
        alarm(20);
        count_in_child(NULL);
    }
    wait_for(child);
}

static void fork_once_counted(void)
{
    CHECK_EQUAL(trouble_of(fork_once), EXACT_WHOLE);
}

static int start_again_in_child(void *unused)
{
    struct exact_counts counts;

    alarm(20);
    CHECK_EQUAL(exact_read(&counts), EXACT_ESCAPED);
    exact_stop();
    CHECK_EQUAL(exact_start(), EXACT_WHOLE);
    return count_in_child(unused);
}

static void clone_once(void)
{
    static _Alignas(16) char stack[1 << 18];

    wait_for(clone(start_again_in_child, stack + sizeof stack, SIGCHLD, NULL));
}

static void clone_once_counted(void)
{
    CHECK_EQUAL(trouble_of(clone_once), EXACT_WHOLE);
}

static void repeat_beside_new_code(void (*make_child)(void))
{
    pthread_t thread;

    CHECK_EQUAL(instructions_of(newest), JUMPS);
    CHECK_EQUAL(pthread_create(&thread, NULL, count_new_code, NULL), 0);
    do
        make_child();
    while (!is_done);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
}

static void native_fork(void)
{
    repeat_beside_new_code(fork_once);
}

static void counted_fork(void)
{
    repeat_beside_new_code(fork_once_counted);
}

static void counted_clone(void)
{
    repeat_beside_new_code(clone_once_counted);
}

int main(int count, char **words)
{
    static const struct test_case cases[] = {
        {"native-fork", native_fork},
        {"counted-fork", counted_fork},
        {"counted-clone", counted_clone},
    };

    return run_case(cases, COUNT_OF(cases), words[count - 1]);
}
