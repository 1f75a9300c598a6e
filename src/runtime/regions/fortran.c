/* The procedures of include/sonde.f90, as Fortran compilers call them: an absent argument is
 * NULL, and the lengths of strings come last. */
#include "common/base/fortran_string.h"
#include "runtime/regions/native.h"

#include <limits.h>
#include <string.h>

PUBLIC void sonde_fortran_begin_(const char *name, int *status, size_t length);
PUBLIC void sonde_fortran_end_(const char *name, int *status, size_t length);
PUBLIC void sonde_fortran_query_(const char *name, const int *threads, struct sonde_region *region,
                                 int *status, size_t length);
PUBLIC void sonde_fortran_print_(const char *path, int *status, size_t length);

/* The bytes of struct sonde_region that the module's type has. A larger type needs a new entry. */
enum { TYPE_BYTES = offsetof(struct sonde_region, stddev_s) + sizeof(double) };

static void give(int *status, int result)
{
    if (status)
        *status = result;
}

void sonde_fortran_begin_(const char *name, int *status, size_t length)
{
    give(status,
         as_errno(region_begin_counted(name, fortran_trimmed(name, length), &native_rules)));
}

void sonde_fortran_end_(const char *name, int *status, size_t length)
{
    give(status, as_errno(region_end_counted(name, fortran_trimmed(name, length), &native_rules)));
}

void sonde_fortran_query_(const char *name, const int *threads, struct sonde_region *region,
                          int *status, size_t length)
{
    struct sonde_region whole;

    give(status, query_counted(name, fortran_trimmed(name, length), (enum sonde_threads)threads[0],
                               &whole));
    memcpy(region, &whole, TYPE_BYTES);
}

static int print_to_path(const char *text, size_t length)
{
    char path[PATH_MAX];

    if (length >= sizeof path)
        return -ENAMETOOLONG;
    memcpy(path, text, length);
    path[length] = '\0';
    FILE *file = fopen(path, "we");
    if (!file)
        return -errno;
    int result = sonde_print(file);
    return fclose(file) != 0 && result == 0 ? -errno : result;
}

void sonde_fortran_print_(const char *path, int *status, size_t length)
{
    int saved_errno = errno;

    give(status, path ? print_to_path(path, fortran_trimmed(path, length)) : sonde_print(stdout));
    errno = saved_errno;
}
