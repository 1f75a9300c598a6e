/* Work with known exact counts, through each interface: exact_source_x86_64 CASE [EVENTS] */
#include <asm/prctl.h>
#include <gptl.h>
#include <inttypes.h>
#include <papi.h>
#include <pthread.h>
#include <sde_lib.h>
#include <signal.h>
#include <sonde.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

enum { MOST = 64 };

static void fail(const char *what)
{
    PAPI_perror(what);
    exit(1);
}

/* A round is 7 instructions: 4 single and 1 double FLOP, a load of 8 bytes and a store of 4, a
 * jump, and a conditional branch. */
__attribute__((noinline)) void work(long rounds)
{
    double cell = 0;

    __asm__ volatile("xorps %%xmm0, %%xmm0; xorps %%xmm1, %%xmm1\n"
                     "1: addps %%xmm0, %%xmm0; mulsd %1, %%xmm1; movl $0, %1; nop; jmp 2f\n"
                     "2: dec %0; jnz 1b"
                     : "+r"(rounds), "+m"(cell)
                     :
                     : "xmm0", "xmm1", "cc");
}

static struct sonde_counters *open_list(const char *events)
{
    struct sonde_counters *counters;
    char error[512];

    if (sonde_counters_open(events, &counters, error, sizeof error) != 0)
        fail(error);
    return counters;
}

static int64_t read_one(struct sonde_counters *counters)
{
    int64_t value;

    CHECK(sonde_counters_read(counters, &value, 1) == 0);
    return value;
}

static int papi_set(const char *events)
{
    int set = PAPI_NULL;

    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    CHECK(PAPI_create_eventset(&set) == PAPI_OK);
    for (char *rest = strdup(events), *name; (name = strsep(&rest, ","));)
        CHECK(PAPI_add_named_event(set, name) == PAPI_OK);
    return set;
}

/* Prints what 1000 more rounds add to each event. */
static void rounds(const char *events)
{
    int set = papi_set(events);
    long long values[2][MOST];

    for (volatile int run = 0; run < 2; run++) {
        PAPI_start(set);
        work(1000L * (run + 1));
        CHECK(PAPI_stop(set, values[run]) == PAPI_OK);
    }
    for (int i = 0; i < PAPI_num_events(set); i++)
        printf("%lld ", values[1][i] - values[0][i]);
}

/* The program's own code here has no return and no conditional branch; any library's would. */
static void own_code(const char *events)
{
    int set = papi_set(events);
    long long values[2][MOST] = {{-1}, {-1}}, unused[MOST];
    void *counter;

    CHECK(GPTLsetoption(PAPI_FP_OPS, 1) == 0 && GPTLinitialize() == 0);
    papi_sde_create_counter(papi_sde_init("library"), "count", PAPI_SDE_DELTA, &counter);
    PAPI_start(set);
    PAPI_stop(set, values[0]);
    PAPI_start(set);
    sonde_begin("outer");
    GPTLstart("timer");
    PAPI_hl_region_begin("high");
    papi_sde_inc_counter(counter, 1);
    PAPI_read(set, unused);
    PAPI_get_real_nsec();
    PAPI_get_virt_usec();
    PAPI_hl_region_end("high");
    GPTLstop("timer");
    sonde_end("outer");
    PAPI_stop(set, values[1]);
    for (int run = 0; run < 2; run++)
        for (int i = 0; i < PAPI_num_events(set); i++)
            printf("%lld ", values[run][i]);
}

/* These sort, search and walk lists. The program's own code has no conditional branch here. */
static void own_callbacks(const char *events)
{
    int set = papi_set(events), count;
    long long values[MOST] = {-1};
    double seconds;

    CHECK(GPTLinitialize() == 0);
    PAPI_start(set);
    GPTLstart("b");
    GPTLstart("a");
    GPTLstop("a");
    GPTLstop("b");
    GPTLget_nregions(0, &count);
    GPTLget_wallclock("a", 0, &seconds);
    GPTLpr_file("timing");
    PAPI_get_executable_info();
    PAPI_get_shared_lib_info();
    papi_sde_register_counter(papi_sde_init("library"), "count", PAPI_SDE_RO, PAPI_SDE_int, &count);
    PAPI_stop(set, values);
    printf("%lld ", values[0]);
}

static void *count_apart(void *rounds)
{
    struct sonde_counters *counters = open_list("flops");

    work((long)rounds);
    int64_t flops = read_one(counters);
    sonde_counters_close(counters);
    return (void *)flops;
}

static void *read_for_other(void *counters)
{
    return (void *)read_one(counters);
}

static void *open_and_end(void *events)
{
    return open_list(events);
}

static void *in_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    pthread_join(thread, &argument);
    return argument;
}

static void nested(const char *events)
{
    struct sonde_counters *outer = open_list(events);

    work(1);
    CHECK(count_apart((void *)10) == (void *)50);
    CHECK(in_thread(count_apart, (void *)1000) == (void *)5000);
    work(100);
    CHECK(read_one(outer) == 555);
    CHECK(in_thread(read_for_other, outer) == (void *)555);
    int64_t value;
    printf("%s", strerror(-sonde_counters_read(in_thread(open_and_end, "flops"), &value, 1)));
}

static void *work_in_region(void *rounds)
{
    sonde_begin("outer");
    work((long)rounds);
    sonde_begin("inner");
    work(10);
    sonde_end("inner");
    sonde_end("outer");
    return NULL;
}

static void *work_and_wait(void *done)
{
    work(7);
    pthread_barrier_wait(done);
    pause();
    return NULL;
}

/* `self` is this program. */
static void family(const char *self)
{
    static pthread_barrier_t done;
    pthread_t waiter;

    work_in_region((void *)40000000);
    for (int i = 0; i < 3; i++)
        in_thread(work_in_region, (void *)1000);
    if (fork() == 0) {
        work(200);
        execl(self, self, "once", (char *)NULL);
        fail("exec");
    }
    wait(NULL);
    pthread_barrier_init(&done, NULL, 2);
    pthread_create(&waiter, NULL, work_and_wait, &done);
    pthread_barrier_wait(&done);
}

/* Prints the growth of the address space over many threads, in MB. */
static void many_threads(const char *unused)
{
    struct sonde_counters *memory = open_list("virtual-memory");

    (void)unused;
    in_thread(work_in_region, (void *)1);
    int64_t before = read_one(memory);
    for (int i = 0; i < 100; i++)
        in_thread(work_in_region, (void *)1);
    printf("%" PRId64, (read_one(memory) - before) >> 20);
}

static void once(const char *unused)
{
    (void)unused;
    work(30);
}

static void interfaces(const char *unused)
{
    long long flops[2], counted;
    float real, cpu, rate;

    (void)unused;
    CHECK(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &flops[0], &rate) == PAPI_OK);
    work(100);
    CHECK(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &flops[1], &rate) == PAPI_OK);
    PAPI_rate_stop();
    CHECK(GPTLsetoption(PAPI_DP_OPS, 1) == 0 && GPTLinitialize() == 0);
    GPTLstart("timer");
    work(20);
    GPTLstop("timer");
    CHECK(GPTLquerycounters("timer", 0, &counted) == 0);
    PAPI_hl_region_begin("high");
    work(3);
    PAPI_hl_region_end("high");
    printf("%lld %lld %lld", flops[0], flops[1], counted);
}

static volatile int overflows, overflows_in_work;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)vector, (void)context;
    overflows++;
    overflows_in_work += (uintptr_t)address - (uintptr_t)work < 64;
}

static void overflow(const char *events)
{
    int set = papi_set(events);

    CHECK(PAPI_overflow(set, PAPI_FP_OPS, 1000, 0, on_overflow) == PAPI_OK);
    for (int run = 0; run < 2; run++) {
        long long flops, calls = 0;
        overflows = overflows_in_work = 0;
        CHECK(PAPI_start(set) == PAPI_OK);
        for (; overflows < 5; calls++)
            work(1000000);
        CHECK(PAPI_stop(set, &flops) == PAPI_OK);
        CHECK(flops == calls * 5000000 && overflows_in_work >= 3);
    }
}

static void take_gs(const char *events)
{
    static long area[8];
    int set = events ? papi_set(events) : PAPI_NULL;
    long long value;

    if (events)
        CHECK(PAPI_start(set) == PAPI_OK);
    syscall(SYS_arch_prctl, ARCH_SET_GS, area);
    work(10);
    if (!events)
        return;
    CHECK(PAPI_stop(set, &value) == PAPI_ECLOST);
    PAPI_perror("stop");
    CHECK(PAPI_start(set) != PAPI_OK);
    PAPI_perror("start");
}

static void print_origin(struct sonde_counters *counters)
{
    struct sonde_event event;

    sonde_counters_event(counters, 0, &event, sizeof event);
    printf("%s ", event.source);
}

static void label(const char *events)
{
    struct sonde_counters *cycles = open_list("cycles");
    int set = papi_set(events);

    print_origin(cycles);
    CHECK(PAPI_start(set) == PAPI_OK);
    print_origin(cycles);
}

static void only_open(const char *events)
{
    unsigned long gs = 1;

    papi_set(events);
    syscall(SYS_arch_prctl, ARCH_GET_GS, &gs);
    CHECK(gs == 0);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } cases[] = {
        {"rounds", rounds},         {"own-code", own_code},   {"own-callbacks", own_callbacks},
        {"nested", nested},         {"family", family},       {"once", once},
        {"interfaces", interfaces}, {"overflow", overflow},   {"take-gs", take_gs},
        {"label", label},           {"only-open", only_open}, {"many-threads", many_threads}};

    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(words[1], cases[i].name) == 0) {
            cases[i].run(words[2]);
            return 0;
        }
    return 2;
}
