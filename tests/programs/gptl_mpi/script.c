/* Each rank obeys the lines of script.RANK, "VERB NAME THREAD NUMBER", and writes what the calls
 * return to results.RANK. Like older programs it includes no gptlmpi.h. */
#include <gptl.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { THREADS = 3, PAGE = 4096 };

static MPI_Comm comm;
static int rank;

static int add_call(const char *name, int thread, double seconds)
{
    int result = 0;

#pragma omp parallel num_threads(THREADS)
    if (omp_get_thread_num() == thread)
        result = GPTLstartstop_val(name, seconds);
    return result;
}

static int touch(size_t pages)
{
    char *memory =
        mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, pages * PAGE, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * PAGE] = 1;
    return 0;
}

/* A receive of anything must outlast the summary. */
static int summarize_while_receiving(void)
{
    int received = 0, sent = 42;
    MPI_Request request;

    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
    int result = GPTLpr_summary(comm);
    MPI_Send(&sent, 1, MPI_INT, rank, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return received == sent ? result : -2;
}

static int obey(const char *verb, const char *name, int thread, double number)
{
    int code;

#define VERB(word, result)       \
    if (strcmp(verb, word) == 0) \
    return result
    VERB("option", GPTLsetoption(thread, (int)number));
    VERB("event", GPTLevent_name_to_code(name, &code) || GPTLsetoption(code, 1));
    VERB("initialize", GPTLinitialize());
    VERB("call", add_call(name, thread, number));
    VERB("start", GPTLstart(name));
    VERB("stop", GPTLstop(name));
    VERB("touch", touch((size_t)number));
    VERB("split",
         MPI_Comm_split(MPI_COMM_WORLD, thread < 0 ? MPI_UNDEFINED : thread, -rank, &comm));
    VERB("barrier", GPTLbarrier(comm, name));
    VERB("summary", GPTLpr_summary_file(comm, strcmp(name, "NULL") == 0 ? NULL : name));
    VERB("receiving", summarize_while_receiving());
    abort();
}

int main(int argc, char **argv)
{
    char path[32], verb[32], name[128];
    int thread;
    double number;

    MPI_Init(&argc, &argv);
    comm = MPI_COMM_WORLD;
    MPI_Comm_rank(comm, &rank);
    snprintf(path, sizeof path, "script.%d", rank);
    FILE *script = fopen(path, "r");
    snprintf(path, sizeof path, "results.%d", rank);
    FILE *results = fopen(path, "w");
    while (fscanf(script, "%31s %127s %d %lf", verb, name, &thread, &number) == 4)
        fprintf(results, "%d\n", obey(verb, name, thread, number));
    fclose(script);
    fclose(results);
    return MPI_Finalize();
}
