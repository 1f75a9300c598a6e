/* The start and end of a program. */
#include "common/base/bulky.h"
#include "common/base/syscall.h"
#include "common/stream/environment.h"
#include "common/stream/rank_environment.h"
#include "preload/dynamic.h"
#include "preload/exec.h"
#include "preload/mpi.h"
#include "preload/next.h"
#include "runtime/lifecycle/process.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

static void hide_variables(char **environment, const char *address)
{
    BULKY static char space[4 * RAW_PATH_BYTES];
    char preload[2 * RAW_PATH_BYTES] = "";
    const char *list = environment_find(environment, "LD_PRELOAD");
    size_t length = list ? mpi_own_preloads(list) : 0;

    if (length && length < sizeof preload)
        memcpy(preload, list, length);
    bool is_first = strncmp(preload, recording.preload, strlen(recording.preload)) == 0;
    struct injection injection = {is_first ? preload : recording.preload, address};
    size_t size = environment_injected_size(environment, &injection);
    char *room = size <= sizeof space ? space : map_pages(size);
    if (room)
        environment_restore(environment, &injection, room);
}

/* Runs before libc's own constructor, so `environ` is not set yet. The priority puts it
 * ahead of any that is linked with it. */
__attribute__((constructor(101))) static void start(int count, char **arguments, char **environment)
{
    int saved_errno = errno;
    const char *address = environment_find(environment, RAW_ADDRESS_VARIABLE);

    (void)count;
    if (address) {
        recording.preload = dynamic_own_map()->l_name;
        mpi_add_wrappers(arguments, environment);
        recording_start(address, arguments, rank_in_environment(environment));
        pthread_atfork(exec_prepare_fork, NULL, NULL);
        mpi_note_unseen();
        hide_variables(environment, address);
    }
    errno = saved_errno;
}

__attribute__((destructor)) static void finish(void)
{
    mpi_note_unseen();
    recording_settle(RAW_ENDED_BY_EXIT);
}
