#include "compat/gptl/mpi/call_timers.h"

#include "compat/gptl/state.h"
#include "compat/gptl/timing.h"
#include "runtime/core/objects.h"

#include <string.h>

static int bytes_place = -1;
/* Not 0 only while an MPI_ timer stops, so that the timers around it get none. */
static _Thread_local int64_t ending_bytes;
static _Thread_local bool is_timing, is_in_own_barrier;

static int needs_wrappers(const struct loaded_object *object, void *context)
{
    static const char prefix[] = "libsonde-mpi-";
    const char *names = object_table(object, DT_STRTAB);

    (void)context;
    for (const Elf64_Dyn *entry = NULL; names && (entry = object_entry(object, DT_NEEDED, entry));)
        if (strncmp(names + entry->d_un.d_val, prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

static void read_bytes(const struct region_meter *meter, int64_t *values)
{
    (void)meter;
    values[0] = ending_bytes;
}

/* Wrappers that only `sonde record` has loaded do not count: recording changes no report. */
bool gptl_call_timers_begin(void)
{
    static const struct region_meter meter = {.count = 1, .read = read_bytes};
    const struct gptl_binding *mpi = gptl_binding();

    bytes_place = -1;
    if (!mpi || !objects_visit(needs_wrappers, NULL) || !mpi->observe())
        return true;
    bytes_place = gptl_meter_add(&meter);
    return bytes_place >= 0;
}

static void print_mean_bytes(FILE *out, struct gptl_cell cell)
{
    int64_t bytes = cell.totals->metered[cell.argument];

    if (bytes == 0 || cell.totals->calls == 0) {
        fputs("        -", out);
        return;
    }
    double mean = (double)bytes / (double)cell.totals->calls;
    fprintf(out, mean >= 1 && mean < 999999 ? " %8.1f" : " %8.2e", mean);
}

void gptl_add_bytes_column(struct gptl_table *table)
{
    if (bytes_place >= 0)
        gptl_table_add(table, "AVG_MPI_BYTES", print_mean_bytes, bytes_place);
}

/* The barrier is made even where its timer cannot start, since the other ranks make it. */
static void synchronize(const char *call_name, gptl_comm comm)
{
    const struct gptl_binding *mpi = gptl_binding();
    char name[GPTL_NAME_MOST + 1];

    if (mpi->is_null(comm))
        return;
    snprintf(name, sizeof name, "sync_%s", call_name + strlen("MPI_"));
    bool is_timed = gptl_try_start(name);
    mpi->barrier(comm);
    if (is_timed)
        gptl_try_stop(name);
}

void gptl_call_before(const char *name, gptl_comm meeting)
{
    is_timing = false;
    if (!gptl.is_initialized || is_in_own_barrier)
        return;
    if (meeting && gptl_option(GPTLsync_mpi))
        synchronize(name, meeting);
    is_timing = gptl_try_start(name);
}

void gptl_call_after(const char *name, uint64_t bytes)
{
    if (!is_timing)
        return;
    ending_bytes = (int64_t)bytes;
    gptl_try_stop(name);
    ending_bytes = 0;
    is_timing = false;
}

bool gptl_untimed_barrier(const struct gptl_binding *mpi, gptl_comm comm)
{
    is_in_own_barrier = true;
    bool is_passed = mpi->barrier(comm);
    is_in_own_barrier = false;
    return is_passed;
}
