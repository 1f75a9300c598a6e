#include "tool/roofs/replay.h"

#include "common/base/alloc.h"
#include "tool/launch/record.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

/* False once the first run is over. */
static bool await(const struct replay *replay, int descriptor, short event)
{
    struct pollfd watched[] = {{descriptor, event, 0}, {replay->stop, POLLIN, 0}};

    while (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR)
        continue;
    return !watched[1].revents;
}

static void keep(struct replay *replay, size_t size)
{
    char bytes[PAGE_BYTES];
    ssize_t taken = size ? read(replay->originals[0], bytes, size) : 0;

    errno = ENOSPC; /* the cause of a short write */
    if (taken > 0 && !replay->failure && write(replay->kept, bytes, (size_t)taken) != taken)
        replay->failure = errno;
}

/* Offers a copy of the input's next bytes in a pipe of one slot, and takes from the input only
 * what the program took. So input that it leaves stays for whoever reads next. */
static void *feed(void *argument)
{
    struct replay *replay = argument;

    for (bool is_running = true; is_running && await(replay, replay->originals[0], POLLIN);) {
        ssize_t offered = tee(replay->originals[0], replay->feed[1], PAGE_BYTES, SPLICE_F_NONBLOCK);
        int unread = 0;

        if (offered < 0 && errno == EAGAIN)
            continue;
        if (offered <= 0)
            break;
        is_running = await(replay, replay->feed[1], POLLOUT);
        ioctl(replay->feed[0], FIONREAD, &unread);
        keep(replay, (size_t)(offered - unread));
    }
    close(replay->feed[1]);
    return NULL;
}

static int open_nameless_file(void)
{
    const char *folder = getenv("SONDE_TMPDIR");

    folder = folder && *folder ? folder : getenv("TMPDIR");
    char *path = alloc_format("%s/sonde-input-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    free(path);
    return file;
}

/* Returns 0 or an errno. */
static int start_feeder(struct replay *replay)
{
    sigset_t all, mask;

    replay->kept = open_nameless_file();
    if (replay->kept < 0)
        return errno;
    replay->stop = eventfd(0, EFD_CLOEXEC);
    if (replay->stop < 0 || pipe2(replay->feed, O_CLOEXEC) != 0 ||
        fcntl(replay->feed[1], F_SETPIPE_SZ, PAGE_BYTES) < 0)
        return errno;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int cause = pthread_create(&replay->feeder, NULL, feed, replay);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (!cause)
        dup2(replay->feed[0], STDIN_FILENO);
    return cause;
}

static int explain(int cause, struct error *error)
{
    return error_set(error,
                     "cannot keep the input for the second run: %s; give it as a file, with < FILE",
                     strerror(cause));
}

int replay_begin_first(struct replay *replay, struct error *error)
{
    struct stat status;

    record_plug_standard_descriptors();
    *replay = (struct replay){.start = lseek(STDIN_FILENO, 0, SEEK_CUR), .kept = -1};
    for (int i = 0; i <= STDERR_FILENO; i++)
        replay->originals[i] = fcntl(i, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool is_pipe = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
    int cause = is_pipe ? start_feeder(replay) : 0;
    return cause ? explain(cause, error) : 0;
}

void replay_end_first(struct replay *replay)
{
    if (replay->kept < 0)
        return;
    eventfd_write(replay->stop, 1);
    pthread_join(replay->feeder, NULL);
    close(replay->feed[0]);
    close(replay->stop);
    dup2(replay->originals[0], STDIN_FILENO);
}

int replay_begin_second(struct replay *replay, struct error *error)
{
    if (replay->failure)
        return explain(replay->failure, error);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return error_set(error, "cannot open /dev/null: %s", strerror(errno));
    if (replay->start < 0)
        dup2(replay->kept >= 0 ? replay->kept : nothing, STDIN_FILENO);
    lseek(STDIN_FILENO, replay->start < 0 ? 0 : replay->start, SEEK_SET);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
    close(nothing);
    return 0;
}

void replay_end_second(struct replay *replay)
{
    for (int i = 0; i <= STDERR_FILENO; i++)
        dup2(replay->originals[i], i);
}

void replay_free(struct replay *replay)
{
    for (int i = 0; i <= STDERR_FILENO; i++)
        close(replay->originals[i]);
    if (replay->kept >= 0)
        close(replay->kept);
}
