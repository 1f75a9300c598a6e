/* The loader binds a program's MPI calls before any constructor runs, so wrappers that are loaded
 * later would see none. Loading them always would give MPI_Init to programs that test for it. */
#include "preload/mpi.h"

#include "common/base/syscall.h"
#include "common/stream/environment.h"
#include "runtime/core/recording.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRAPPERS "libsonde-mpi-"

struct mpi {
    const char *name;
    const char *soname; /* empty if sonde was built without it */
    const char *launcher_variable;
};

static const struct mpi mpis[] = {
    {"openmpi", SONDE_OPENMPI_SONAME, "OMPI_COMM_WORLD_SIZE"},
    {"mpich", SONDE_MPICH_SONAME, "PMI_SIZE"},
};
enum { MPIS = sizeof mpis / sizeof *mpis };

static const struct mpi *wrapped;
static enum raw_mpi_unseen obstacle = RAW_MPI_LOADED_LATE;
static bool is_unwanted;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* Of the first entry of a list: its length, and that of its folder with the slash. */
static size_t entry_length(const char *list)
{
    size_t length = 0;

    while (list[length] && list[length] != ':')
        length++;
    return length;
}

static size_t folder_length(const char *list)
{
    size_t length = entry_length(list);

    while (length && list[length - 1] != '/')
        length--;
    return length;
}

size_t mpi_own_preloads(const char *list)
{
    size_t first = entry_length(list), folder = folder_length(list);
    const char *second = list + first + 1;

    return list[first] && strncmp(second, list, folder) == 0 &&
                   starts_with(second + folder, WRAPPERS)
               ? first + 1 + entry_length(second)
               : first;
}

static bool is_mpi_library(const char *name)
{
    static const char *const prefixes[] = {"libmpi.so",      "libmpich.so", "libmpi_abi.so",
                                           "libmpi_cray.so", "libmpi_gnu",  "libmpi_ibm.so",
                                           "libmpi_intel.so"};

    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

struct loaded_mpi {
    bool exists;
    const struct mpi *known;
};

/* Reads the loader's list directly: a sanitizer's dl_iterate_phdr cannot run this early, and the
 * real one's lock may be held for good after a fork. */
static struct loaded_mpi loaded_mpi(void)
{
    struct loaded_mpi loaded = {0};

    for (const struct link_map *map = _r_debug.r_map; map && !loaded.exists; map = map->l_next) {
        const char *name = base_name(map->l_name);
        for (const struct mpi *mpi = mpis; mpi < mpis + MPIS; mpi++)
            if (mpi->soname[0] && strcmp(name, mpi->soname) == 0)
                loaded.known = mpi;
        loaded.exists = loaded.known || is_mpi_library(name);
    }
    return loaded;
}

static bool is_python(void)
{
    char path[RAW_PATH_BYTES] = "";

    SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    return starts_with(base_name(path), "python");
}

/* For a program that may dlopen its MPI. A wrong guess does no harm: the wrappers stand aside. */
static const struct mpi *expected_mpi(char *const environment[], const char *choice)
{
    for (const struct mpi *mpi = mpis; mpi < mpis + MPIS; mpi++) {
        if (mpi->soname[0] &&
            (choice ? strcmp(choice, mpi->name) == 0
                    : environment_find(environment, mpi->launcher_variable) && is_python()))
            return mpi;
    }
    return NULL;
}

static bool is_running_file(const char *path)
{
    struct stat named = {0}, running = {0};

    return SYSCALL(newfstatat, AT_FDCWD, path, &named, 0) == 0 &&
           SYSCALL(newfstatat, AT_FDCWD, "/proc/self/exe", &running, 0) == 0 &&
           named.st_dev == running.st_dev && named.st_ino == running.st_ino;
}

/* Repeats the exec that started this image, so that its name and arguments stay. Before a script's
 * path the kernel puts the interpreter, and at most one option. */
static void exec_again(char *const arguments[], char *const environment[])
{
    const char *path = (const char *)getauxval(AT_EXECFN);

    if (!path || !getauxval(AT_BASE)) /* as in `ld.so PROGRAM`, whose options are gone */
        return;
    if (is_running_file(path)) {
        SYSCALL(execve, path, arguments, environment);
        return;
    }
    for (int i = 1; i <= 2 && arguments[i - 1] && arguments[i]; i++)
        if (strcmp(arguments[i], path) == 0 && is_running_file(arguments[0]))
            SYSCALL(execve, path, arguments + i, environment);
}

static void exec_with(const struct mpi *mpi, const char *list, char *const arguments[],
                      char *environment[])
{
    static const char variable[] = "LD_PRELOAD=";
    size_t first = entry_length(list), folder = folder_length(list);
    char text[sizeof variable + strlen(list) + folder + sizeof ":" WRAPPERS ".so" +
              strlen(mpi->name)];
    char **entry = environment;

    while (!starts_with(*entry, variable))
        entry++;
    char *own = *entry, *path = stpcpy(text, variable) + first + 1;
    memcpy(path - first - 1, list, first);
    path[-1] = ':';
    memcpy(path, list, folder);
    char *end = stpcpy(stpcpy(stpcpy(path + folder, WRAPPERS), mpi->name), ".so");
    if (SYSCALL(faccessat, AT_FDCWD, path, R_OK) != 0)
        return;
    stpcpy(end, list + first);
    *entry = text;
    exec_again(arguments, environment);
    *entry = own;
}

void mpi_add_wrappers(char *const arguments[], char *environment[])
{
    const char *list = environment_find(environment, "LD_PRELOAD");
    const char *choice = environment_find(environment, "SONDE_MPI");

    /* `sonde count` has a preload of its own, and counts the program's code as it is. */
    is_unwanted = !list || (choice && strcmp(choice, "off") == 0) ||
                  !starts_with(list + folder_length(list), "libsonde-preload");
    if (is_unwanted)
        return;
    struct loaded_mpi loaded = loaded_mpi();
    const struct mpi *mpi = loaded.exists ? loaded.known : expected_mpi(environment, choice);
    if (mpi && mpi_own_preloads(list) > entry_length(list)) {
        wrapped = mpi;
    } else if (mpi) {
        exec_with(mpi, list, arguments, environment);
        obstacle = RAW_MPI_NOT_WRAPPED;
    }
}

void mpi_note_unseen(void)
{
    if (is_unwanted || !is_recording())
        return;
    struct loaded_mpi loaded = loaded_mpi();
    if (loaded.exists && (!loaded.known || loaded.known != wrapped))
        recording.image->stream.header->mpi_unseen = loaded.known ? obstacle : RAW_MPI_UNKNOWN;
}
