/* make_parts FOLDER RANKS: writes a job's parts, each of two seconds of one rank at 500 Hz. Every
 * rank has 200 of the program's 2000 functions, in an order of its own, and 50 KB of source. */
#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "tool/result/result.h"

#include <stdio.h>
#include <string.h>

enum {
    ALL_FUNCTIONS = 2000,
    OWN_FUNCTIONS = 200,
    SAMPLES = 1000,
    PERIOD_NS = 2000000,
    RUN_NS = SAMPLES * PERIOD_NS,
    SOURCE_BYTES = 50000,
    CALL_SITES = 20,
    NEIGHBOURS = 6,
    RANKS_PER_HOST = 64,
};

/* Function n is called by function n / 2. `stacks` holds 1 + each known one's index. */
static uint32_t stack_of(struct profile *part, uint32_t *stacks, uint32_t number)
{
    if (stacks[number])
        return stacks[number] - 1;
    uint32_t parent = number ? stack_of(part, stacks, number / 2) : NONE;
    uint32_t index = (uint32_t)part->stacks.count;
    const char *name = arena_format(&part->text, "solver::step_%u", number);

    VEC_PUSH(&part->functions, (struct function){name, name, name, 0, 0, number, FUNCTION_NAMED});
    VEC_PUSH(&part->frames, (struct frame){index, 0, number + 1});
    VEC_PUSH(&part->locations, (struct location){0, index, 1, 64ULL * number});
    VEC_PUSH(&part->stacks, (struct stack){parent, index});
    stacks[number] = index + 1;
    return index;
}

static void add_work(struct profile *part, uint32_t rank, uint32_t size)
{
    uint32_t stacks[ALL_FUNCTIONS] = {0};
    char *source = memset(arena_alloc(&part->text, SOURCE_BYTES + 1), '\n', SOURCE_BYTES);
    uint64_t seed = (uint64_t)rank << 32;

    VEC_PUSH(&part->objects, (struct object){"solver", "/opt/solver", "", OBJECT_DEBUG_INFO});
    VEC_PUSH(&part->files, (struct source_file){"/opt/solver.cpp", source, SOURCE_BYTES, false});
    while (part->stacks.count < OWN_FUNCTIONS)
        stack_of(part, stacks, hash_number(++seed) % ALL_FUNCTIONS);
    for (uint64_t i = 0; i < SAMPLES; i++)
        VEC_PUSH(&part->samples, (struct sample){.time_ns = i * PERIOD_NS,
                                                 .weight_ns = PERIOD_NS,
                                                 .stack = hash_number(++seed) % OWN_FUNCTIONS,
                                                 .flags = i % 5 ? 0 : SAMPLE_MPI});
    for (uint32_t i = 0; i < CALL_SITES; i++)
        VEC_PUSH(&part->mpi_calls, (struct mpi_call){.location = i,
                                                     .name = "MPI_Sendrecv",
                                                     .calls = 100,
                                                     .wall_ns = RUN_NS / 5 / CALL_SITES - rank,
                                                     .bytes = 8000});
    for (uint32_t i = 1; i <= NEIGHBOURS; i++)
        VEC_PUSH(&part->traffic, (struct traffic){rank, (rank + i) % size, 100, 8000});
}

static struct profile make_part(uint32_t rank, uint32_t size)
{
    struct profile part = {.job.size = size};
    const char *host = arena_format(&part.text, "node%u", rank / RANKS_PER_HOST);

    part.run = (struct run){.host = host,
                            .sonde_version = "",
                            .start_unix_ns = 1000ULL * rank,
                            .start_clock_ns = 1000ULL * rank,
                            .wall_ns = RUN_NS,
                            .cpu_ns = RUN_NS,
                            .cpus = 1,
                            .host_cpus = RANKS_PER_HOST,
                            .ending = ENDING_EXITED};
    VEC_PUSH(&part.run.arguments, "solver");
    VEC_PUSH(&part.ranks, (struct rank){.number = rank, .host = host, .finalize_ns = RUN_NS});
    VEC_PUSH(&part.processes, (struct process){.pid = (int32_t)rank,
                                               .name = "solver",
                                               .command = "",
                                               .end_ns = RUN_NS,
                                               .cpu_ns = RUN_NS});
    VEC_PUSH(&part.threads,
             (struct thread){
                 .tid = (int32_t)rank, .name = "solver", .end_ns = RUN_NS, .cpu_ns = RUN_NS});
    add_work(&part, rank, size);
    return part;
}

int main(int count, char **words)
{
    uint32_t size = count == 3 ? (uint32_t)strtoul(words[2], NULL, 10) : 0;
    struct error error = {"usage: make_parts FOLDER RANKS"};
    int status = size == 0;

    for (uint32_t rank = 0; rank < size && status == 0; rank++) {
        struct profile part = make_part(rank, size);
        char *path = alloc_format("%s/%u.sonde", words[1], rank);

        status = result_save(&part, path, &error);
        profile_free(&part);
        free(path);
    }
    if (status)
        fprintf(stderr, "%s\n", error.message);
    return status != 0;
}
