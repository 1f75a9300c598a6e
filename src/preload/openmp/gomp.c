/* Stands in for the calls that GCC's code makes to its OpenMP library. All their arguments and
 * results are integers or pointers, so the wrappers pass them on as words. */
#include "preload/next.h"
#include "preload/openmp/library.h"
#include "preload/openmp/ompt.h"
#include "preload/openmp/tasks.h"
#include "runtime/openmp/teams.h"
#include "runtime/waits/holders.h"
#include "runtime/waits/quick.h"

typedef uintptr_t word;

#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)
#define CALL(library, function, ...) ((word(*)(__VA_ARGS__))(library)->functions[function])

#define WRAPPER(name, version, ...)                                \
    __asm__(".symver gomp_wrapper_" #name ", " #name "@" version); \
    INTERPOSED word gomp_wrapper_##name(__VA_ARGS__);              \
    word gomp_wrapper_##name(__VA_ARGS__)

/* That of the innermost region that the thread is in. */
static _Thread_local const struct gomp_library *running_library;

/* What the members of a team get instead of the region's own data. */
struct launch {
    void *reductions; /* GOMP_parallel_reductions looks for them in the data's first word */
    gomp_body *body;
    void *data;
    team_ticket ticket;
    const struct gomp_library *library;
};
_Static_assert(sizeof(struct launch) <= TEAM_ROOM_BYTES, "a team keeps its launches");

static void run_part(void *argument)
{
    struct launch launch = *(struct launch *)argument;
    unsigned index = (unsigned)CALL(launch.library, AT_omp_get_thread_num, void)();

    running_library = launch.library;
    /* A worker would have to fetch the size from the leader's cache. */
    team_join(launch.ticket, index,
              !index || team_weight_of(launch.ticket) == 1
                  ? (unsigned)CALL(launch.library, AT_omp_get_num_threads, void)()
                  : 0);
    launch.body(launch.data);
    if (index)
        team_leave();
    if (launch.ticket || index)
        team_finish();
}

/* Mostly the team has it already, and then so have the workers' caches. */
static inline struct launch *keep_launch(struct launch *spare, team_ticket ticket,
                                         const struct gomp_library *library, gomp_body *body,
                                         void *data, void *reductions)
{
    struct launch *kept = ticket ? team_room(ticket) : spare;

    if (!ticket || kept->ticket != ticket || kept->data != data || kept->body != body ||
        kept->reductions != reductions || kept->library != library)
        *kept = (struct launch){reductions, body, data, ticket, library};
    return kept;
}

static inline __attribute__((always_inline)) word run_region(enum gomp_function function,
                                                             gomp_body *body, void *data,
                                                             word threads,
                                                             const word rest[static 5])
{
    const struct gomp_library *library = gomp_library_of((uintptr_t)body, NULL);
    const struct gomp_library *outer = running_library;
    team_ticket ticket = 0;
    struct launch spare;

    if (library->is_llvm) {
        ompt_expect_region((uintptr_t)body);
        running_library = library;
    } else {
        ticket = team_begin(&(struct team_site){
            (uintptr_t)body, (uintptr_t)library->functions[function], true, OWN_FRAME});
        data = keep_launch(&spare, ticket, library, body, data,
                           function == AT_GOMP_parallel_reductions ? *(void **)data : NULL);
        body = run_part;
    }
    word result = CALL(library, function, gomp_body *, void *, word, word, word, word, word,
                       word)(body, data, threads, rest[0], rest[1], rest[2], rest[3], rest[4]);
    team_end(ticket);
    running_library = outer;
    return result;
}

static word pass_barrier(enum gomp_function function, enum raw_phase phase, word argument,
                         uintptr_t caller)
{
    const struct gomp_library *library = gomp_library_of(caller, running_library);

    if (library->is_llvm)
        return CALL(library, function, word)(argument);
    team_switch(phase);
    word result = CALL(library, function, word)(argument);
    /* The one thread that is to run the `single` has met no barrier. */
    if (function == AT_GOMP_single_copy_start && !result)
        team_switch(RAW_PHASE_WORK);
    else
        team_pass_barrier();
    return result;
}

static word wait_in(const struct gomp_library *library, enum gomp_function function, word argument)
{
    if (library->is_llvm)
        return CALL(library, function, word)(argument);
    team_switch(RAW_PHASE_LOCK);
    word result = CALL(library, function, word)(argument);
    team_switch(RAW_PHASE_WORK);
    return result;
}

/* `lock` is NULL for one that has no address of the program's. */
static __attribute__((noinline)) void wait_for_lock(void *take, const char *name, void *lock,
                                                    const struct linked_frame *own)
{
    const void *key = lock ? lock : take;
    struct wait_call call = {name, WAIT_OPENMP, own, (uintptr_t)lock, holder_of(key), 0};

    team_switch(RAW_PHASE_LOCK);
    wait_begin_quickly(&call);
    ((void (*)(void *))take)(lock);
    call.holder = call.holder ? call.holder : holder_of(key);
    wait_end_quickly(&call, 0);
    team_switch(RAW_PHASE_WORK);
    holder_note(key, own);
}

/* `test` is GOMP_FUNCTIONS for a lock that cannot be tried. */
static inline __attribute__((always_inline)) word
take_lock(enum gomp_function function, enum gomp_function test, const char *name, void *lock)
{
    const struct gomp_library *library = gomp_library_of(CALLER, running_library);

    if (library->is_llvm)
        return CALL(library, function, void *)(lock);
    if (test != GOMP_FUNCTIONS && (int)CALL(library, test, void *)(lock))
        holder_note(lock, OWN_FRAME);
    else
        wait_for_lock(library->functions[function], name, lock, OWN_FRAME);
    __asm__ volatile(""); /* no tail call: it reads this frame */
    return 0;
}

static word make_tasks(enum gomp_function function, enum raw_phase phase, gomp_body *body,
                       const word rest[static 10])
{
    const struct gomp_library *library = gomp_library_of((uintptr_t)body, running_library);
    bool waits = !library->is_llvm && phase != RAW_PHASE_WORK;

    if (waits)
        team_switch(phase);
    CALL(library, function, gomp_body *, word, word, word, word, word, word, word, word, word, word)
    (library->is_llvm ? body : task_stand_in(body), rest[0], rest[1], rest[2], rest[3], rest[4],
     rest[5], rest[6], rest[7], rest[8], rest[9]);
    if (waits)
        team_switch(RAW_PHASE_WORK);
    return 0;
}

#define WORDS_1(type) type a
#define WORDS_2(type) WORDS_1(type), type b
#define WORDS_4(type) WORDS_2(type), type c, type d
#define WORDS_5(type) WORDS_4(type), type e
#define WORDS_10(type) WORDS_5(type), type f, type g, type h, type i, type j

#define REGION(name, version, words)                                                       \
    WRAPPER(name, version, gomp_body *body, void *data, word threads, WORDS_##words(word)) \
    {                                                                                      \
        return run_region(AT_##name, body, data, threads, (word[5]){WORDS_##words()});     \
    }
#define BARRIER(name, version, phase)                                        \
    WRAPPER(name, version, word argument)                                    \
    {                                                                        \
        return pass_barrier(AT_##name, RAW_PHASE_##phase, argument, CALLER); \
    }
#define WAIT(name, version)                                                            \
    WRAPPER(name, version, word argument)                                              \
    {                                                                                  \
        return wait_in(gomp_library_of(CALLER, running_library), AT_##name, argument); \
    }
#define LOCK(name, version, test, label)                     \
    WRAPPER(name, version, void *lock)                       \
    {                                                        \
        return take_lock(AT_##name, AT_##test, label, lock); \
    }
#define SECTION(name, version, is_named, label)                                       \
    WRAPPER(name, version, void *lock)                                                \
    {                                                                                 \
        return take_lock(AT_##name, GOMP_FUNCTIONS, label, (is_named) ? lock : NULL); \
    }
/* GOMP_task has gained arguments over time. Those that a caller left out are never looked at. */
#define TASK(name, version, phase)                                                   \
    WRAPPER(name, version, gomp_body *body, WORDS_10(word))                          \
    {                                                                                \
        return make_tasks(AT_##name, RAW_PHASE_##phase, body, (word[]){WORDS_10()}); \
    }
#define OTHER(name, version)

BARRIER(GOMP_single_copy_start, "GOMP_1.0", IMPLICIT)
#include "preload/openmp/gomp.def"
