#include "tool/launch/job.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "common/stream/rank_environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 32 };

struct raw_rank job_own_rank(void)
{
    return rank_in_environment(environ);
}

static void mix(uint64_t *id, const char *text)
{
    *id = hash_number(*id + hash_bytes(text, strlen(text)));
}

static bool mix_variable(uint64_t *id, const char *name)
{
    const char *value = getenv(name);

    if (value && *value)
        mix(id, value);
    return value && *value;
}

static FILE *open_process_file(pid_t pid, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

static pid_t parent_of(pid_t pid)
{
    FILE *status = open_process_file(pid, "status");
    char line[256];
    pid_t parent = 0;

    if (!status)
        return 0;
    while (!parent && fgets(line, sizeof line, status))
        if (strncmp(line, "PPid:", strlen("PPid:")) == 0)
            parent = (pid_t)strtol(line + strlen("PPid:"), NULL, 10);
    fclose(status);
    return parent;
}

/* Mixes in the value of the option, if the process was started with it. */
static bool mix_option(uint64_t *id, pid_t pid, const char *option)
{
    FILE *words = open_process_file(pid, "cmdline");
    char *word = NULL;
    size_t capacity = 0;
    bool found = false;

    if (!words)
        return false;
    while (!found && getdelim(&word, &capacity, '\0', words) > 0)
        found = strcmp(word, option) == 0 && getdelim(&word, &capacity, '\0', words) > 0;
    if (found)
        mix(id, word);
    free(word);
    fclose(words);
    return found;
}

/* Hydra puts no id in the environment, but tells each host's proxy where mpirun listens. */
static bool mix_hydra(uint64_t *id)
{
    pid_t pid = getppid();

    for (int i = 0; i < MOST_ANCESTORS && pid > 1; i++, pid = parent_of(pid)) {
        if (mix_option(id, pid, "--control-port") || mix_option(id, pid, "--upstream-port")) {
            mix_option(id, pid, "--pgid");
            return true;
        }
    }
    return false;
}

static bool mix_slurm_step(uint64_t *id)
{
    mix_variable(id, "SLURM_RESTART_COUNT");
    return mix_variable(id, "SLURM_JOB_ID") && mix_variable(id, "SLURM_STEP_ID");
}

static bool mix_launcher(uint64_t *id, enum raw_launcher launcher)
{
    if (launcher == RAW_LAUNCHER_SLURM)
        return mix_slurm_step(id);
    if (launcher == RAW_LAUNCHER_OPEN_MPI) {
        /* Open MPI 4's own job number has only 16 bits that vary; this key is random. */
        bool has_key = mix_variable(id, "OMPI_MCA_orte_precondition_transports");
        return mix_variable(id, "PMIX_NAMESPACE") || has_key;
    }
    return mix_hydra(id) || mix_variable(id, "FLUX_JOB_ID") || mix_variable(id, "PALS_APID") ||
           mix_slurm_step(id) || mix_variable(id, "PMI_JOBID") || mix_variable(id, "PMI_KVSNAME");
}

int job_identify(struct raw_rank rank, uint64_t *id, struct error *error)
{
    *id = rank.size;
    if (mix_variable(id, "SONDE_JOB_ID") || mix_launcher(id, rank.launcher))
        return 0;
    return error_set(error,
                     "this is rank %u of %u, but its launcher gives the job no id; set "
                     "SONDE_JOB_ID to a text that all its ranks share, and no other job",
                     rank.number, rank.size);
}
