/* Counts work of a known size through PAPI, and prints what it saw. The argument names the work. */
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, PAGES = 1000, MS = 1000000 };

#define CHECK(call) check(call, #call)

static void check(int result, const char *call)
{
    if (result == PAPI_OK)
        return;
    PAPI_perror(call);
    exit(1);
}

static int set_of(const char *first, const char *second)
{
    int set = PAPI_NULL;

    CHECK(PAPI_create_eventset(&set));
    CHECK(PAPI_add_named_event(set, first));
    if (second)
        CHECK(PAPI_add_named_event(set, second));
    return set;
}

/* Reading the CPU clock can end the thread's turn. Done often on a crowded core, that keeps the
 * thread from every tick, and so from the timer that polls. */
__attribute__((noinline)) static void spin(long long ns)
{
    for (long long end = PAPI_get_virt_nsec() + ns; PAPI_get_virt_nsec() < end;)
        for (volatile int i = 0; i < 30000000; i++)
            continue;
}

static void touch(long pages)
{
    size_t page = (size_t)getpagesize(), size = (size_t)pages * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap(memory, size);
}

static pthread_barrier_t all_started;
static int turns;

static unsigned long identify(void)
{
    return (unsigned long)pthread_self();
}

/* `slot` holds the pages to touch, and gets the faults. */
static void *count_faults(void *slot)
{
    int set = set_of("perf::PAGE-FAULTS", NULL);
    long pages = (long)*(long long *)slot;

    CHECK(PAPI_set_thr_specific(PAPI_USR1_TLS, slot));
    CHECK(PAPI_start(set));
    pthread_barrier_wait(&all_started);
    touch(pages);
    CHECK(PAPI_stop(set, slot));
    for (int i = 0; i < 10000; i++) {
        PAPI_lock(PAPI_USR1_LOCK);
        turns++;
        PAPI_unlock(PAPI_USR1_LOCK);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t workers[THREADS];
    long long faults[THREADS];
    void *slots[THREADS + 2];
    PAPI_all_thr_spec_t all = {THREADS + 2, NULL, slots};

    CHECK(PAPI_thread_init(identify));
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        faults[i] = (i + 1LL) * PAGES;
        pthread_create(&workers[i], NULL, count_faults, &faults[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
    CHECK(PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    printf("%d %d", turns, all.num);
    for (int i = 1; i < all.num; i++)
        printf(" %lld", *(long long *)slots[i]);
}

static volatile int overflows, strays;

static void note_overflow(int set, void *pc, long long vector, void *context)
{
    int places[2], count = 2;
    long long values[2];

    overflows++;
    strays += PAPI_get_overflow_event_index(set, vector, places, &count) || count != 1 ||
              places[0] != 1 || !pc || !context || PAPI_read(set, values) ||
              values[1] < 20LL * MS * overflows;
}

static void overflow(int flags)
{
    int set = set_of("perf::PAGE-FAULTS", "perf::TASK-CLOCK"), code;
    long long values[2];

    CHECK(PAPI_event_name_to_code("perf::TASK-CLOCK", &code));
    CHECK(PAPI_overflow(set, code, 20 * MS, flags, note_overflow));
    CHECK(PAPI_start(set));
    spin(210LL * MS);
    CHECK(PAPI_stop(set, values));
    CHECK(PAPI_overflow(set, code, 0, flags, note_overflow));
    CHECK(PAPI_start(set));
    spin(50LL * MS);
    CHECK(PAPI_stop(set, NULL));
    printf("%lld %d %d", values[1], overflows, strays);
}

static void forked(void)
{
    int set = set_of("perf::PAGE-FAULTS", NULL);
    long long faults;

    CHECK(PAPI_start(set));
    pid_t child = fork();

    if (!child)
        CHECK(PAPI_start(set));
    waitpid(child ? child : -1, NULL, 0);
    touch(child ? PAGES : 3 * PAGES);
    CHECK(PAPI_stop(set, &faults));
    printf("%lld ", faults);
}

/* Each event's line: name, whether it is said to count, whether it does, and its note. */
static void list(int code)
{
    PAPI_event_info_t info;

    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        int set = PAPI_NULL, again;
        long long value;

        CHECK(PAPI_get_event_info(code, &info));
        CHECK(PAPI_event_name_to_code(info.symbol, &again));
        CHECK(again - code);
        CHECK(PAPI_create_eventset(&set));
        int counts = !PAPI_add_event(set, code) && !PAPI_start(set) && !PAPI_stop(set, &value);

        CHECK(PAPI_cleanup_eventset(set));
        CHECK(PAPI_destroy_eventset(&set));
        printf("%s\t%u\t%d\t%d\t%s\n", info.symbol, info.count, !PAPI_query_event(code), counts,
               info.note);
    }
}

static void facts(void)
{
    const PAPI_hw_info_t *machine = PAPI_get_hardware_info();
    const PAPI_address_map_t *map = &PAPI_get_executable_info()->address_info;
    PAPI_dmem_info_t before, after;
    long long real = PAPI_get_real_usec(), cpu = PAPI_get_virt_usec();

    usleep(100000);
    printf("%lld %lld ", PAPI_get_real_usec() - real, PAPI_get_virt_usec() - cpu);
    CHECK(PAPI_get_dmem_info(&before));
    touch(10L * PAGES);
    CHECK(PAPI_get_dmem_info(&after));
    printf("%lld %d %d ", after.high_water_mark - before.resident, machine->totalcpus,
           map->text_start <= (void *)facts && (void *)facts < map->text_end);
    printf("%zu %zu", sizeof(PAPI_event_info_t), sizeof(PAPI_component_info_t));
}

int main(int argc, char **argv)
{
    const char *work = argv[argc - 1];

    CHECK(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    if (strcmp(work, "threads") == 0)
        threads();
    else if (strstr(work, "overflow"))
        overflow(strstr(work, "polled") ? PAPI_OVERFLOW_FORCE_SW : 0);
    else if (strcmp(work, "fork") == 0)
        forked();
    else if (strcmp(work, "presets") == 0)
        list(PAPI_PRESET_MASK);
    else if (strcmp(work, "natives") == 0)
        list(PAPI_NATIVE_MASK);
    else if (strcmp(work, "facts") == 0)
        facts();
    else
        spin(300LL * MS);
    return 0;
}
