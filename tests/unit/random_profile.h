/* Seeded profiles that keep the promises of profile.h, and use every field. */
#ifndef SONDE_TESTS_RANDOM_PROFILE_H
#define SONDE_TESTS_RANDOM_PROFILE_H

#include "common/base/hash.h"
#include "tool/result/profile.h"

static inline uint64_t random_bits(uint64_t *seed)
{
    return hash_number(*seed += 0x9e3779b97f4a7c15ULL);
}

static inline uint32_t random_below(uint64_t *seed, size_t limit)
{
    return (uint32_t)(random_bits(seed) % limit);
}

static inline uint32_t random_or_none(uint64_t *seed, size_t limit)
{
    return limit == 0 || random_below(seed, 5) == 0 ? NONE : random_below(seed, limit);
}

static inline void *random_bytes(uint64_t *seed, struct profile *profile, size_t size)
{
    uint8_t *bytes = arena_alloc(&profile->text, size + 1);
    uint32_t variety = 1 + random_below(seed, 255);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(255 - random_below(seed, variety));
    return bytes;
}

static inline const char *random_text(uint64_t *seed, struct profile *profile)
{
    static const char *const awkward[] = {"",         "007",       "1e3",        "it's \"x\"; --",
                                          "caf\xe9",  "\033[2Jx",  "two\nlines", "caf\xc3\xa9",
                                          "=SUM(A1)", "ns::f<int>"};
    uint32_t choice = random_below(seed, 20);

    if (choice < sizeof awkward / sizeof *awkward)
        return awkward[choice];
    return choice < 12 ? random_bytes(seed, profile, random_below(seed, 40))
                       : arena_format(&profile->text, "name%u", random_below(seed, 1000));
}

static inline void add_random_run(uint64_t *seed, struct profile *p)
{
    p->run = (struct run){
        .host = random_text(seed, p),
        .sonde_version = random_text(seed, p),
        .start_unix_ns = random_bits(seed),
        .wall_ns = random_below(seed, UINT32_MAX),
        .cpus = (uint32_t)random_bits(seed),
        .asked_hz = random_below(seed, 10000),
        .triggers = random_below(seed, 4),
        .ending = random_below(seed, 3),
        .ending_code = (int)random_bits(seed),
    };
    for (uint32_t i = random_below(seed, 4); i > 0; i--) {
        VEC_PUSH(&p->run.arguments, random_text(seed, p));
        profile_add_drop(p, random_text(seed, p), random_bits(seed));
        profile_add_note(p, random_text(seed, p), "%s", random_text(seed, p));
    }
    for (uint32_t i = 1 + random_below(seed, 3); i > 0; i--)
        VEC_PUSH(&p->processes, (struct process){(int32_t)random_bits(seed), -1,
                                                 random_text(seed, p), random_text(seed, p), i,
                                                 random_bits(seed), random_bits(seed), NONE});
    for (uint32_t i = 1 + random_below(seed, 6); i > 0; i--)
        VEC_PUSH(&p->threads, (struct thread){random_below(seed, p->processes.count), (int32_t)i,
                                              random_text(seed, p), i, random_bits(seed),
                                              random_bits(seed), random_below(seed, 4)});
}

/* Function 0 is the only remainder. */
static inline void add_random_functions(uint64_t *seed, struct profile *p, size_t count)
{
    for (uint32_t i = 1 + random_below(seed, 3); i > 0; i--)
        VEC_PUSH(&p->objects, (struct object){random_text(seed, p), random_text(seed, p),
                                              random_text(seed, p), random_below(seed, 6)});
    for (uint32_t i = random_below(seed, 4); i > 0; i--) {
        size_t size = random_below(seed, 2) ? random_below(seed, 3000) : 0;
        const char *content = size || random_below(seed, 2) ? random_bytes(seed, p, size) : NULL;
        VEC_PUSH(&p->files, (struct source_file){random_text(seed, p), content, size, i % 2});
    }
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&p->functions,
                 (struct function){random_text(seed, p), random_text(seed, p), random_text(seed, p),
                                   random_below(seed, p->objects.count),
                                   random_or_none(seed, p->files.count), random_below(seed, 99),
                                   i == 0 ? FUNCTION_REMAINDER : random_below(seed, 3)});
}

static inline struct frame random_frame(uint64_t *seed, const struct profile *p)
{
    return (struct frame){1 + random_below(seed, p->functions.count - 1),
                          random_or_none(seed, p->files.count), random_below(seed, 9)};
}

static inline void add_random_code(uint64_t *seed, struct profile *p)
{
    for (uint32_t i = random_below(seed, 4); i > 0; i--) {
        size_t size = 1 + random_below(seed, 500);
        struct code code = {random_frame(seed, p).function, random_bits(seed) >> 1,
                            random_bytes(seed, p, size),    size,
                            (uint32_t)p->code_lines.count,  random_below(seed, 9)};
        VEC_PUSH(&p->code, code);
        for (uint32_t k = 0; k < code.line_count; k++)
            VEC_PUSH(&p->code_lines, (struct code_line){code.address + k, random_frame(seed, p)});
        VEC_PUSH(&p->code_links, (struct code_link){code.function, code.address, code.size});
        VEC_PUSH(&p->code_labels, (struct code_label){0, random_bits(seed), random_text(seed, p)});
    }
}

/* Stack 0 is the remainder's. */
static inline void add_random_stacks(uint64_t *seed, struct profile *p, size_t count)
{
    VEC_PUSH(&p->frames, (struct frame){0, NONE, 0});
    VEC_PUSH(&p->locations, (struct location){0, 0, 1, 0});
    VEC_PUSH(&p->stacks, (struct stack){NONE, 0});
    for (size_t i = 0; i < 2 * p->functions.count; i++) {
        struct location location = {random_below(seed, p->objects.count), (uint32_t)p->frames.count,
                                    1 + random_below(seed, 3), random_bits(seed)};
        VEC_PUSH(&p->locations, location);
        for (uint32_t k = 0; k < location.frame_count; k++)
            VEC_PUSH(&p->frames, random_frame(seed, p));
    }
    for (size_t i = 1; i < count; i++) {
        uint32_t parent = random_or_none(seed, i);
        VEC_PUSH(&p->stacks, (struct stack){parent == 0 ? NONE : parent,
                                            1 + random_below(seed, p->locations.count - 1)});
    }
}

static inline void add_random_regions(uint64_t seed, struct profile *p)
{
    for (uint32_t i = 0, count = random_below(&seed, 6); i < count; i++) {
        uint64_t ns = random_below(&seed, UINT32_MAX);
        VEC_PUSH(&p->region_paths,
                 (struct region_path){random_or_none(&seed, i), random_text(&seed, p)});
        VEC_PUSH(&p->region_timers, (struct region_timer){0, i, 7, 4, 1, 2, ns, ns / 2, ns / 3,
                                                          ns / 20, ns / 5, ns / 30});
    }
}

static inline void add_random_samples(uint64_t *seed, struct profile *p, size_t count)
{
    uint64_t time_ns = 0;
    uint32_t thread = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t stack = random_below(seed, p->stacks.count);
        if (random_below(seed, 50) == 0) {
            thread = random_below(seed, p->threads.count);
            time_ns = random_below(seed, 1000000) * 1000ULL;
        }
        time_ns += (900 + random_below(seed, 200)) * 1000ULL;
        VEC_PUSH(&p->samples, (struct sample){time_ns, random_below(seed, 2000000), stack,
                                              stack == 0 ? NONE : thread, random_below(seed, 8),
                                              (uint32_t)(i % (p->region_paths.count + 1))});
        p->run.cpu_ns += VEC_LAST(&p->samples)->weight_ns;
    }
}

/* At least two functions and one stack. */
static inline struct profile random_profile(uint64_t seed, size_t functions, size_t stacks,
                                            size_t samples)
{
    struct profile profile = {0};

    add_random_run(&seed, &profile);
    add_random_functions(&seed, &profile, functions);
    add_random_code(&seed, &profile);
    add_random_stacks(&seed, &profile, stacks);
    add_random_regions(seed, &profile);
    add_random_samples(&seed, &profile, samples);
    return profile;
}

#endif
