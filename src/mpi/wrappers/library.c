#include "mpi/wrappers/library.h"

#include "runtime/core/objects.h"
#include "runtime/core/once.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>

struct library library;
static const struct link_map *library_map;

static const struct link_map *map_at(const void *address)
{
    struct dl_find_object found;

    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

struct nth_object {
    size_t to_skip;
    char path[PATH_MAX];
};

static int copy_nth_path(const struct loaded_object *object, void *context)
{
    struct nth_object *nth = context;

    if (nth->to_skip-- > 0)
        return 0;
    size_t length = strnlen(object->path, sizeof nth->path - 1);
    memcpy(nth->path, object->path, length);
    nth->path[length] = '\0';
    return 1;
}

/* For a library that was opened with RTLD_LOCAL. The one that has the name stays open for good. */
static void *find_in_any_object(const char *name)
{
    struct nth_object nth;

    for (size_t i = 1; nth.to_skip = i, objects_visit(copy_nth_path, &nth); i++) {
        void *handle = dlopen(nth.path, RTLD_LAZY | RTLD_NOLOAD);
        void *address = handle ? dlsym(handle, name) : NULL;
        if (address && map_at(address) != map_at(&library))
            return address;
        if (handle)
            dlclose(handle);
    }
    return NULL;
}

void *library_next(const char *name)
{
    int saved_errno = errno;
    void *address = dlsym(RTLD_NEXT, name);

    if (!address) {
        address = find_in_any_object(name);
        dlerror();
    }
    errno = saved_errno;
    return address;
}

#ifdef OPEN_MPI
/* The program may hold its own copy of the object, which is then the one in use. */
static void *find_object(void *handle, const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);

    return address ? address : dlsym(handle, name);
}
#define CONSTANT(value, open_mpi_name) find_object(handle, open_mpi_name)
#else
#define CONSTANT(value, open_mpi_name) value
#endif

static void bind_once(void)
{
    void *handle = dlopen(SONDE_MPI_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    void *init = handle ? dlsym(handle, "PMPI_Init") : NULL;

    if (!init || init != library_next("PMPI_Init")) {
        dlerror();
        return;
    }
    library.world = CONSTANT(MPI_COMM_WORLD, "ompi_mpi_comm_world");
    library.null_comm = CONSTANT(MPI_COMM_NULL, "ompi_mpi_comm_null");
    library.byte = CONSTANT(MPI_BYTE, "ompi_mpi_byte");
    library.null_request = CONSTANT(MPI_REQUEST_NULL, "ompi_request_null");
    library.no_message = CONSTANT(MPI_MESSAGE_NO_PROC, "ompi_message_no_proc");
    library.no_op = CONSTANT(MPI_NO_OP, "ompi_mpi_op_no_op");
#define FIND(Name) library.Name = dlsym(handle, "PMPI_" #Name);
    LIBRARY_QUERIES(FIND)
    library.has_fortran = dlsym(RTLD_DEFAULT, "_gfortran_set_args") != NULL;
    dlerror();
    library_map = map_at(init);
}

bool library_bind(void)
{
    static struct once once;
    int saved_errno = errno;

    run_once(&once, bind_once);
    errno = saved_errno;
    return library_map != NULL;
}

/* Open MPI's components are libraries of their own. */
bool library_holds(uintptr_t address)
{
    const struct link_map *map = map_at((const void *)address);
    const char *name = map ? strrchr(map->l_name, '/') : NULL;

    return map == library_map || (name && (strncmp(name, "/mca_", strlen("/mca_")) == 0 ||
                                           strncmp(name, "/libmca_", strlen("/libmca_")) == 0));
}
