#include "preload/handover.h"

#include "common/base/access.h"
#include "common/base/executable.h"
#include "common/base/hash.h"
#include "common/stream/address.h"
#include "common/stream/environment.h"
#include "runtime/core/aside.h"
#include "runtime/lifecycle/process.h"
#include "runtime/sampler/sampler.h"

#include <alloca.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A larger environment is built in a mapping. */
enum { STACK_COPY_BYTES = 8192 };

/* After a change of user or root the loader would complain on the program's stderr. It ignores
 * a preload if the effective user or group is not the real one. */
static bool can_reach_files(void)
{
    return SYSCALL(getuid) == SYSCALL(geteuid) && SYSCALL(getgid) == SYSCALL(getegid) &&
           check_access(recording.preload, R_OK) == 0 &&
           raw_address_is_reachable(recording.address);
}

static long read_kind(void *path)
{
    return executable_kind_of(path);
}

/* An ordinary file is read once in a run. */
static enum executable_kind kind_of(const char *path, const struct stat *status)
{
    const uint64_t marks[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec};
    uint64_t fact = hash_add(hash_bytes(marks, sizeof marks), hash_bytes(path, strlen(path)));

    if (raw_run_knows(recording.run, fact))
        return EXECUTABLE_ORDINARY;
    long kind = run_aside(read_kind, (void *)path);
    /* Whether a setuid file changes anything depends on who starts it. */
    if (kind == EXECUTABLE_ORDINARY && !(status->st_mode & (S_ISUID | S_ISGID)))
        raw_run_learn(recording.run, fact);
    return kind < 0 ? EXECUTABLE_ORDINARY : (enum executable_kind)kind;
}

static enum raw_miss_cause obstacle_to(const char *path, const struct stat *status)
{
    switch (kind_of(path, status)) {
    case EXECUTABLE_STATIC:
        return RAW_MISS_STATIC;
    case EXECUTABLE_SETUID:
        return RAW_MISS_SETUID;
    case EXECUTABLE_FOREIGN:
        return RAW_MISS_FOREIGN;
    default:
        return can_reach_files() ? 0 : RAW_MISS_NO_ACCESS;
    }
}

static bool takes_injection(const struct handover *handover, const char *path)
{
    struct stat status = {0};

    if (SYSCALL(newfstatat, AT_FDCWD, path, &status) ==
        -ENOENT) /* a spawn may change folder first */
        return !handover->replaces_caller && can_reach_files();
    enum raw_miss_cause cause = obstacle_to(path, &status);
    if (cause)
        raw_run_note_miss(recording.run, cause, 0, path);
    /* A static program may start others that can be recorded. */
    return !cause || cause == RAW_MISS_STATIC;
}

/* Not inlined, so that its buffer is off the stack when the program starts. */
__attribute__((noinline)) static bool found_takes_injection(const struct handover *handover)
{
    char found[PATH_MAX];

    return executable_find(handover->program, environment_find(environ, "PATH"), found,
                           sizeof found) &&
           takes_injection(handover, found);
}

static bool should_inject(const struct handover *handover)
{
    /* An environment that names a run file comes from another `sonde record`. */
    if (!recording.image || recording.is_abandoned || recording.run->finished ||
        !handover->program || environment_find(handover->environment, RAW_ADDRESS_VARIABLE))
        return false;
    return handover->is_searched ? found_takes_injection(handover)
                                 : takes_injection(handover, handover->program);
}

static int start_program(const struct handover *handover, char *const environment[])
{
    if (!handover->replaces_caller)
        return handover->start(handover, environment);
    recording_settle(RAW_ENDED_BY_EXEC);
    sampler_before_exec();
    int result = handover->start(handover, environment);
    recording_settle(RAW_NOT_ENDED);
    return result;
}

static int start_with_mapped_copy(const struct handover *handover,
                                  const struct injection *injection, size_t size)
{
    struct environment_copy copy = {map_pages(size), size, SYSCALL(getpid)};

    if (!copy.space)
        return start_program(handover, handover->environment);
    if (last_environment_copy.space && last_environment_copy.pid != copy.pid)
        SYSCALL(munmap, last_environment_copy.space, last_environment_copy.size);
    last_environment_copy = handover->replaces_caller ? copy : (struct environment_copy){0};
    char **environment = environment_inject(handover->environment, injection, copy.space);
    int result = start_program(handover, environment);

    last_environment_copy.space = NULL;
    SYSCALL(munmap, copy.space, size);
    return result;
}

int handover_run(const struct handover *handover)
{
    if (!should_inject(handover))
        return start_program(handover, handover->environment);

    struct injection injection = {recording.preload, recording.address};
    size_t size = environment_injected_size(handover->environment, &injection);

    if (size > STACK_COPY_BYTES || handover->lends_environment)
        return start_with_mapped_copy(handover, &injection, size);
    return start_program(handover,
                         environment_inject(handover->environment, &injection, alloca(size)));
}
