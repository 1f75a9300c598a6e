/* Stands in for the calls that GCC's code makes to its OpenMP library. All their arguments and
 * results are integers or pointers, so the wrappers pass them on as words. */
#include "preload/next.h"
#include "preload/openmp/library.h"
#include "preload/openmp/ompt.h"
#include "preload/openmp/tasks.h"
#include "runtime/openmp/teams.h"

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
    struct team *team;
    const struct gomp_library *library;
};

static void run_part(void *argument)
{
    struct launch launch = *(struct launch *)argument;
    unsigned index = (unsigned)CALL(launch.library, AT_omp_get_thread_num, void)();

    running_library = launch.library;
    team_join(launch.team, index, (unsigned)CALL(launch.library, AT_omp_get_num_threads, void)());
    launch.body(launch.data);
    if (index)
        team_leave();
    if (launch.team || index)
        team_switch(RAW_PHASE_IMPLICIT);
}

static word run_region(enum gomp_function function, gomp_body *body, void *data, word threads,
                       const word rest[static 5])
{
    const struct gomp_library *library = gomp_library_of((uintptr_t)body, NULL);
    const struct gomp_library *outer = running_library;
    struct launch launch = {.body = body, .data = data, .library = library};

    if (library->is_llvm) {
        ompt_expect_region((uintptr_t)body);
        running_library = library;
    } else {
        if (function == AT_GOMP_parallel_reductions)
            launch.reductions = *(void **)data;
        launch.team = team_begin(
            (struct team_site){(uintptr_t)body, (uintptr_t)library->functions[function], true});
        body = run_part;
        data = &launch;
    }
    word result = CALL(library, function, gomp_body *, void *, word, word, word, word, word,
                       word)(body, data, threads, rest[0], rest[1], rest[2], rest[3], rest[4]);
    team_end(launch.team);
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

static word take_lock(enum gomp_function function, enum gomp_function test, word lock,
                      uintptr_t caller)
{
    const struct gomp_library *library = gomp_library_of(caller, running_library);

    if (!library->is_llvm && (int)CALL(library, test, word)(lock))
        return 0;
    return wait_in(library, function, lock);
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
#define LOCK(name, version, test)                             \
    WRAPPER(name, version, word lock)                         \
    {                                                         \
        return take_lock(AT_##name, AT_##test, lock, CALLER); \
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
