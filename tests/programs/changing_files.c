/* Loads code whose file then changes. `changing_files CASE LIBRARY [OTHER]` spends all its time in
 * the libraries' `work`, which calls a function of the name that each was built with.
 *   unlinked     the library is deleted as soon as it is loaded
 *   memfd        it is loaded from a memfd, which is closed at once; then OTHER likewise
 *   memfds       it is loaded so 300 times, each by another descriptor, and never called
 *   overwritten  it is unloaded, written over with OTHER in place, and loaded again
 *   unmounted    it is unloaded, and the file system at OTHER is unmounted
 * With -DNAME=... this is such a library, or with -DPROGRAM too a program that works alike. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

#ifdef NAME
enum { WORK_MS = 60 };

__attribute__((noinline)) static void NAME(void)
{
    for (clock_t end = clock() + WORK_MS * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (volatile int i = 0; i < 200000; i++) /* the hot line */
            continue;
}

void work(void)
{
    NAME();
}

#ifdef PROGRAM
int main(int argc, char **argv)
{
    if (argc > 1)
        unlink(argv[0]);
    work();
}
#endif

#else
static void *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);

    if (!library)
        exit(2);
    return library;
}

static void run(void *library)
{
    ((void (*)(void))dlsym(library, "work"))();
    dlclose(library);
}

static void copy(const char *from, int to)
{
    int file = open(from, O_RDONLY);

    if (sendfile(to, file, NULL, 1 << 30) <= 0)
        exit(3);
    close(file);
}

static void *load_from_memory(const char *path)
{
    int file = memfd_create("plugin", 0);
    char name[64];

    copy(path, file);
    snprintf(name, sizeof name, "/proc/self/fd/%d", file);
    void *library = load(name);
    close(file);
    return library;
}

int main(int argc, char **argv)
{
    if (argc > 3 && strcmp(argv[1], "memfd") == 0) {
        run(load_from_memory(argv[2]));
        run(load_from_memory(argv[3]));
    } else if (argc > 2 && strcmp(argv[1], "memfds") == 0) {
        for (int i = 0; i < 300 && dup(STDERR_FILENO) >= 0; i++)
            dlclose(load_from_memory(argv[2]));
    } else if (argc > 3 && strcmp(argv[1], "overwritten") == 0) {
        run(load(argv[2]));
        int file = open(argv[2], O_WRONLY | O_TRUNC);
        copy(argv[3], file);
        close(file);
        run(load(argv[2]));
    } else if (argc > 3 && strcmp(argv[1], "unmounted") == 0) {
        run(load(argv[2]));
        return umount(argv[3]) != 0;
    } else if (argc > 2) {
        void *library = load(argv[2]);
        unlink(argv[2]);
        run(library);
    }
}
#endif
