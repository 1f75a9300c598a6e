/* Prints the trees as a table. Names come last, so that no length of theirs moves a column. */
#include "common/base/plain.h"
#include "runtime/regions/native.h"

enum { INDENTED_LEVELS = 32 };

struct printer {
    FILE *file;
    int thread; /* of the latest row, or 0 */
};

static void print_time(FILE *file, double seconds, bool is_known)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = seconds * 1e9;
    size_t unit = 0;

    for (; value >= 999.95 && unit < 3; unit++)
        value /= 1000;
    if (is_known)
        fprintf(file, " %6.*f %-2s", value < 9.995 ? 2 : value < 9999.95, value, units[unit]);
    else
        fprintf(file, " %9s", "-");
}

static void print_name(FILE *file, const struct sonde_region *region)
{
    int levels = region->depth <= INDENTED_LEVELS ? region->depth : INDENTED_LEVELS + 1;

    fprintf(file, "%*s", 2 * levels, "");
    if (region->depth > INDENTED_LEVELS)
        fprintf(file, "[level %d] ", region->depth);
    plain_write(file, region->name);
    if (region->open_calls)
        fputs(" [open]", file);
    if (region->unended_calls)
        fprintf(file, " [%llu unended]", (unsigned long long)region->unended_calls);
    fputc('\n', file);
}

static int print_region(const struct sonde_region *region, void *context)
{
    struct printer *printer = context;
    FILE *file = printer->file;
    uint64_t ended_calls = region->calls - region->open_calls - region->unended_calls;

    if (region->thread != printer->thread)
        fprintf(file, "%sThread %d\n%10s %12s %12s %9s %9s %9s %9s  %s\n",
                printer->thread ? "\n" : "", region->thread, "Calls", "Total s", "Self s", "Mean",
                "Least", "Greatest", "Deviation", "Region");
    printer->thread = region->thread;
    fprintf(file, "%10llu %12.6f %12.6f", (unsigned long long)region->calls, region->total_s,
            region->self_s);
    print_time(file, region->mean_s, ended_calls > 0);
    print_time(file, region->min_s, ended_calls > 0);
    print_time(file, region->max_s, ended_calls > 0);
    print_time(file, region->stddev_s, ended_calls > 1);
    print_name(file, region);
    return 0;
}

PUBLIC int sonde_print(FILE *file)
{
    struct printer printer = {.file = file};
    int saved_errno = errno;

    if (!file)
        return -EINVAL;
    errno = 0;
    flockfile(file);
    int result = sonde_visit(print_region, &printer);
    if (result == 0 && !printer.thread)
        fputs("No regions were timed.\n", file);
    if (fflush(file) != 0 || ferror(file))
        result = errno ? -errno : -EIO;
    funlockfile(file);
    errno = saved_errno;
    return result;
}
