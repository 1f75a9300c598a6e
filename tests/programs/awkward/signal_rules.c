/* The rules of sigaction(2), sigaltstack(2) and signal(7), which a recording must not bend. */
#include "awkward.h"

#include <poll.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <ucontext.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

sighandler_t bsd_signal(int number, sighandler_t handler);

/* All are ignored by default. */
static const int signals[] = {SIGCHLD, SIGURG, SIGWINCH};
static volatile sig_atomic_t calls[NSIG];
static volatile unsigned urgent_mask;
static uint64_t seed;

static unsigned pick(unsigned count)
{
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(seed >> 33) % count;
}

static unsigned bits_of(const sigset_t *set)
{
    return (unsigned)set->__val[0];
}

static unsigned own_mask(void)
{
    sigset_t mask;

    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    return bits_of(&mask);
}

static sigset_t pick_set(void)
{
    sigset_t set = {0};

    for (int i = 0; i < 3; i++)
        if (pick(2))
            sigaddset(&set, signals[i]);
    if (pick(4) == 0)
        sigaddset(&set, SIGKILL);
    return set;
}

static void count(int number)
{
    calls[number]++;
    if (number == SIGURG)
        urgent_mask = own_mask();
}

static void count_with_all_blocked(int number)
{
    sigset_t all, before;

    CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_BLOCK, &all, &before) == 0);
    calls[number]++;
    CHECK(sigprocmask(SIG_SETMASK, &before, NULL) == 0);
}

static const sighandler_t handlers[] = {SIG_DFL, SIG_IGN,  count,  count_with_all_blocked,
                                        count,   SIG_HOLD, SIG_ERR};

static int index_of(sighandler_t handler)
{
    int index = 0;

    while (index < 7 && handlers[index] != handler)
        index++;
    return index;
}

static int change_action(int number)
{
    enum { UNSUPPORTED = 0x400 };
    static const unsigned flags[] = {SA_NOCLDSTOP, SA_NODEFER, SA_ONSTACK, SA_RESETHAND,
                                     SA_RESTART,   SA_SIGINFO, UNSUPPORTED};
    sighandler_t handler = handlers[pick(5)];
    struct sigaction action = {.sa_handler = handler, .sa_mask = pick_set()};

    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        action.sa_flags |= pick(3) ? 0 : (int)flags[i];
    switch (pick(12)) {
    case 0:
        return index_of(signal(number, pick(9) ? handler : SIG_ERR));
    case 1:
        return index_of((pick(2) ? bsd_signal : ssignal)(number, handler));
    case 2:
        return index_of(sysv_signal(number, handler));
    case 3:
        return index_of(sigset(number, pick(3) ? handler : SIG_HOLD));
    case 4:
        return sigignore(number);
    case 5:
        return siginterrupt(number, (int)pick(2));
    default:
        return sigaction(number, &action, NULL);
    }
}

static int change_mask(int number)
{
    sigset_t set = pick_set(), old = {0};

    switch (pick(8)) {
    case 0:
        return sighold(number);
    case 1:
        return sigrelse(number);
    case 2:
        return sigblock((int)bits_of(&set));
    case 3:
        return sigsetmask((int)bits_of(&set));
    case 4:
        return siggetmask();
    default:
        return pthread_sigmask((int)pick(4), &set, &old) + (int)bits_of(&old);
    }
}

static int take_step(unsigned kind, int number)
{
    sigset_t set = pick_set();

    if (kind < 3)
        return change_action(number);
    if (kind < 6)
        return change_mask(number);
    if (kind < 8)
        return raise(number);
    if (kind == 8)
        return sigtimedwait(&set, NULL, &(struct timespec){0});
    return ppoll(NULL, 0, &(struct timespec){0}, &set);
}

static void print_state(void)
{
    sigset_t pending;

    CHECK(sigpending(&pending) == 0);
    printf(" mask %x pending %x in handler %x", own_mask(), bits_of(&pending), urgent_mask);
    for (int i = 0; i < 3; i++) {
        struct sigaction action;
        CHECK(sigaction(signals[i], NULL, &action) == 0);
        printf(" | %d calls of %d %x %x %d", calls[signals[i]], index_of(action.sa_handler),
               action.sa_flags, bits_of(&action.sa_mask), action.sa_restorer != NULL);
    }
    printf("\n");
}

/* The second argument is the seed. */
CASE(random_calls)
{
    static char buffer[1 << 16];

    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    seed = strtoul(arguments[2], NULL, 10);
    for (int step = 0; step < 3000; step++) {
        unsigned kind = pick(10);
        int number = signals[pick(3)];
        errno = 0;
        int result = take_step(kind, number);
        printf("%u on %d: %x %d", kind, number, result, errno);
        print_state();
    }
    sigsetmask(0);
    work();
}

CASE(bad_numbers)
{
    static const int numbers[] = {-1, 0, SIGKILL, 32, 33, NSIG};

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        int number = numbers[i];
        errno = 0;
        printf("%d ", index_of(signal(number, count)));
        printf("%d ", index_of(sysv_signal(number, count)));
        printf("%d ", index_of(sigset(number, count)));
        printf("%d %d %d ", sigignore(number), sighold(number), sigrelse(number));
        printf("%d ", siginterrupt(number, 1));
        printf("%d\n", errno);
    }
    work();
}

CASE(print_mask)
{
    printf("%x\n", own_mask());
}

/* dash blocks all signals around a vfork, and unblocks them with sigsetmask. */
CASE(through_shell)
{
    CHECK(setenv("SELF", arguments[0], 1) == 0);
    CHECK(system("\"$SELF\" print_mask; \"$SELF\" print_mask; :") == 0);
    work();
}

CASE(paused)
{
    CHECK(signal(SIGURG, count) == SIG_DFL && sighold(SIGURG) == 0 && raise(SIGURG) == 0);
    CHECK(calls[SIGURG] == 0 && sigpause(SIGURG) == -1 && calls[SIGURG] == 1);
    work();
}

CASE(never_lost)
{
    signal(SIGURG, count);
    for (int i = 0; i < 5000; i++) {
        CHECK(sighold(SIGURG) == 0 && raise(SIGURG) == 0 && calls[SIGURG] == i);
        CHECK(sigrelse(SIGURG) == 0 && calls[SIGURG] == i + 1);
    }
    work();
}

CASE(descriptor_for_all)
{
    struct signalfd_siginfo info;
    sigset_t all;

    CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_BLOCK, &all, NULL) == 0);
    int file = signalfd(-1, &all, SFD_NONBLOCK);
    work();
    CHECK(read(file, &info, sizeof info) == -1 && errno == EAGAIN);
    CHECK(raise(SIGURG) == 0 && read(file, &info, sizeof info) == sizeof info);
    CHECK(info.ssi_signo == SIGURG && info.ssi_code == SI_TKILL);
}

CASE(wait_under_raw_mask)
{
    sigset_t none = {0};

    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){~0L}, NULL, sizeof(long)) == 0);
    BURN(15 * MS);
    CHECK(ppoll(NULL, 0, &(struct timespec){.tv_nsec = MS}, &none) == 0);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof(long)) == 0);
    work();
}

/* A tick inside the call leaves a sample, which comes with the alarm that ends the wait. A bare run
 * misses an alarm too, if it loses the CPU just before the call. */
CASE(wait_ended_by_two)
{
    static struct pollfd files[1000];
    sigset_t none = {0};
    int ends[2], missed = 0;

    CHECK(pipe(ends) == 0);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        files[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    CHECK(signal(SIGURG, count) == SIG_DFL && sighold(SIGURG) == 0);
    signal(SIGALRM, count);
    for (int i = 0; i < 500; i++) {
        int before = calls[SIGALRM];
        ualarm(2100, 0);
        missed += calls[SIGALRM] == before && ppoll(files, sizeof files / sizeof *files,
                                                    &(struct timespec){0, 30 * MS}, &none) == 0;
    }
    CHECK(missed < 8);
    work();
}

/* As a program does that keeps its set-up out of `perf stat`. */
CASE(own_perf_events_disabled)
{
    BURN(30 * MS);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    work();
}

enum { AUTODISARM = INT32_MIN };

static void print_stack(int number)
{
    stack_t seen;

    CHECK(sigaltstack(NULL, &seen) == 0);
    printf("%d: %x %zu\n", number, seen.ss_flags, seen.ss_size);
}

CASE(stack_flags)
{
    static char space[1 << 17];

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = print_stack, .sa_flags = SA_ONSTACK}, 0);
    for (size_t size = 8192; size <= sizeof space; size *= 16) {
        for (int i = 0; i < 2; i++) {
            CHECK(sigaltstack(&(stack_t){space + sizeof space - size, i * AUTODISARM, size}, 0) ==
                  0);
            print_stack(0);
            if (size >= (size_t)sysconf(_SC_MINSIGSTKSZ))
                raise(SIGUSR1);
        }
    }
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    print_stack(0);
    work();
}

/* No sample may write below an alternate stack of any size, even as it is being set. */
CASE(stacks_of_all_sizes)
{
    enum { GUARD = 16384, MOST = 32768 };
    char *space = mmap(NULL, GUARD + MOST, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(mprotect(space + GUARD, MOST, PROT_READ | PROT_WRITE) == 0);
    for (int i = 0; i < 20000; i++)
        sigaltstack(&(stack_t){.ss_sp = space + GUARD, .ss_size = 2048}, NULL);
    for (size_t size = 6144; size <= MOST; size += 2048) {
        sigaltstack(&(stack_t){.ss_sp = space + GUARD, .ss_size = size}, NULL);
        BURN(20 * MS);
    }
    work();
}
