/* Each case leaves files whose sizes are the bytes that it wrote to them. */
#include "cases.h"

#include <aio.h>
#include <dirent.h>
#include <err.h>
#include <ftw.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <wchar.h>

enum { APPENDING = O_WRONLY | O_CREAT | O_APPEND };

static FILE *with_lines(const char *name)
{
    FILE *stream = fopen(name, "w+");

    for (int i = 0; i < 1000; i++)
        fprintf(stream, "line %d\n", i);
    return stream;
}

/* Each file is named for what flushes it. */
static void flushes(void)
{
    FILE *stream = fopen("fflush", "w");

    for (int i = 0; i < 1000; i++) {
        fprintf(stream, "line %d\n", i);
        fflush(NULL);
    }
    fclose(with_lines("fclose"));
    fseek(with_lines("fseek"), 0, SEEK_SET);
    rewind(with_lines("rewind"));
    CHECK(freopen("exit", "w", with_lines("freopen")));
    stream = fopen("wide", "w");
    for (int i = 0; i < 3000; i++)
        fwprintf(stream, L"%d\n", i);
    dprintf(creat("dprintf", 0600), "%20000d", 1);
    CHECK(freopen("stderr", "w", stderr));
    perror("perror");
    warnx("warnx");
    stream = popen("cat > popen", "w");
    fputs("through a pipe", stream);
    CHECK(pclose(stream) == 0);
    with_lines("exit");
}

static void closes_all(void)
{
    with_lines("fcloseall");
    fcloseall();
    _exit(0);
}

static int append_one(const char *path, const struct stat *status, int type, struct FTW *at)
{
    (void)status;
    for (int i = 0; type == FTW_F && i < 100; i++) {
        int file = open(path + at->base, APPENDING, 0600);
        CHECK(write(file, "x", 1) == 1 && close(file) == 0);
    }
    return 0;
}

static int open_somehow(unsigned *seed, const char *top)
{
    char path[4200];
    int folder = rand_r(seed) % 3, name = rand_r(seed) % 3, file;
    DIR *listing;

    switch (rand_r(seed) % 5) {
    case 0:
        snprintf(path, sizeof path, "%s/d%d/f%d", top, folder, name);
        return open(path, APPENDING, 0600);
    case 1:
        snprintf(path, sizeof path, "../d%d//./f%d", folder, name);
        return open(path, APPENDING, 0600);
    case 2:
        snprintf(path, sizeof path, "%s/d%d", top, folder);
        CHECK(listing = opendir(path));
        snprintf(path, sizeof path, "f%d", name);
        file = openat(dirfd(listing), path, APPENDING, 0600);
        closedir(listing);
        return file;
    case 3:
        snprintf(path, sizeof path, "f%d", name);
        return (int)syscall(SYS_openat, AT_FDCWD, path, APPENDING, 0600);
    default:
        snprintf(path, sizeof path, "f%d", name);
        return open(path, APPENDING, 0600);
    }
}

static int move_somehow(unsigned *seed, int file, int spare)
{
    int way = rand_r(seed) % 6;
    int copy = way == 0   ? dup(file)
               : way == 1 ? dup2(file, spare)
               : way == 2 ? fcntl(file, F_DUPFD, 1500)
                          : file;

    if (copy != file)
        CHECK(way % 2 ? close(file) == 0 : syscall(SYS_close, file) == 0);
    return copy;
}

static void *shuffle(void *argument)
{
    unsigned seed = (unsigned)(uintptr_t)argument;
    int spare = 900 + (int)seed, ends[2];
    const char *top = getenv("TOP");
    char folder[8];

    for (int i = 0; i < 20000; i++) {
        int file = move_somehow(&seed, open_somehow(&seed, top), spare);

        CHECK(write(file, "abcdefg", 1 + rand_r(&seed) % 7) > 0);
        if (file != spare)
            CHECK(i % 2 ? close(file) == 0 : fclose(fdopen(file, "a")) == 0);
        if (i % 7 == 0) {
            CHECK((i % 2 ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) == 0);
            CHECK(write(ends[1], "x", 1) == 1 && close(ends[0]) == 0 && close(ends[1]) == 0);
        }
        snprintf(folder, sizeof folder, "../d%d", rand_r(&seed) % 3);
        if (!argument && i % 200 == 0)
            CHECK(chdir(folder) == 0);
    }
    return NULL;
}

/* Numbers, and paths relative to a folder, stand for one file after another. */
static void reuses(void)
{
    struct rlimit limit;

    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max < 2048 ? limit.rlim_max : 2048;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0 && setenv("TOP", get_current_dir_name(), 1) == 0);
    CHECK(mkdir("d0", 0700) + mkdir("d1", 0700) + mkdir("d2", 0700) + chdir("d0") == 0);
    shuffle(NULL);
    pthread_t other = start(shuffle, (void *)1);
    shuffle((void *)2);
    pthread_join(other, NULL);
    CHECK(nftw(getenv("TOP"), append_one, 8, FTW_CHDIR) == 0);
}

static void request(int (*submit)(struct aiocb *), int file, size_t size)
{
    static char data[5000];
    struct aiocb block = {.aio_fildes = file, .aio_buf = data, .aio_nbytes = size};

    CHECK(submit(&block) == 0);
    while (aio_error(&block) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){&block}, 1, NULL);
    CHECK(aio_return(&block) == (ssize_t)size);
}

/* Also reads 3000 bytes of "aio", and moves 70 through a pipe. */
static void detours(void)
{
    int file = open("aio", O_RDWR | O_CREAT, 0600), ends[2];
    char data[1000];
    volatile size_t size = sizeof data;

    request(aio_write, file, 5000);
    request(aio_read, file, 1000);
    CHECK(pread(file, data, size, 0) == 1000 && pipe(ends) == 0);
    request(aio_write, ends[1], 70);
    request(aio_read, ends[0], 70);
    fclose(with_lines("stdio"));
    int raw = creat("syscall", 0600), guests = creat("vfork", 0600);

    CHECK(syscall(SYS_write, raw, data, 44) == 44 && syscall(SYS_pread64, file, data, 1000, 0) > 0);
    CHECK(syscall(SYS_writev, raw, &(struct iovec){data, 5}, 1) == 5);
    if (vfork() == 0) {
        dup2(guests, raw);
        for (int i = 0; i < 10; i++)
            CHECK(write(raw, data, 13) == 13);
        _exit(0);
    }
    CHECK(wait(NULL) > 0 && write(raw, data, 1) == 1);
}

MAIN(CASE(flushes), CASE(detours), CASE(closes_all), CASE(reuses))
