/* Probes of sonde's files and of the system around them. */
#include "tool/doctor/probe.h"
#include "tool/launch/abandoned.h"
#include "tool/launch/installation.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { ENOUGH_RAW_BYTES = 256 << 20 };

#define OTHER_PLACE "set SONDE_TMPDIR to a writable local folder with free space"

void probe_installation(struct diagnosis *diagnosis)
{
    struct installation installation;
    struct error error;

    if (installation_find(&installation, &error))
        diagnose(diagnosis, HEALTH_FAILED, NULL, "%s", error.message);
    else
        diagnose(diagnosis, HEALTH_OK, NULL, "sonde " SONDE_VERSION ", with its libraries in %s",
                 installation.lib);
}

void probe_system(struct diagnosis *diagnosis)
{
    struct utsname system = {0};

    uname(&system);
    if (access("/proc/self/maps", R_OK) != 0)
        diagnose(diagnosis, HEALTH_LIMITED, "as root, run 'mount -t proc proc /proc'",
                 "/proc is not mounted, so some threads and programs cannot be named");
    else
        diagnose(diagnosis, HEALTH_OK, NULL, "%s %s on %s, glibc %s", system.sysname,
                 system.release, system.machine, gnu_get_libc_version());
}

void probe_raw_space(struct diagnosis *diagnosis)
{
    const char *place = raw_folder_place();
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    struct statfs disk;

    if (access(place, W_OK | X_OK) != 0 || statfs(place, &disk) != 0) {
        diagnose(diagnosis, HEALTH_FAILED, OTHER_PLACE, "cannot write in %s: %s", place,
                 strerror(errno));
        return;
    }
    getrlimit(RLIMIT_FSIZE, &limit);
    double free_bytes = (double)disk.f_bavail * (double)disk.f_bsize;
    if (limit.rlim_cur < ENOUGH_RAW_BYTES)
        diagnose(diagnosis, HEALTH_LIMITED, "raise the file-size limit (ulimit -f)",
                 "files are limited to %.1f MB, so a long run loses samples",
                 (double)limit.rlim_cur / 1e6);
    else if (disk.f_blocks && free_bytes < ENOUGH_RAW_BYTES)
        diagnose(diagnosis, HEALTH_LIMITED, OTHER_PLACE,
                 "only %.1f MB is free in %s, so a long run loses samples", free_bytes / 1e6,
                 place);
    else if (disk.f_type == NFS_SUPER_MAGIC)
        diagnose(diagnosis, HEALTH_LIMITED, OTHER_PLACE,
                 "%s is on NFS, so recording waits for the network", place);
    else
        diagnose(diagnosis, HEALTH_OK, NULL, "goes to %s, with %.1f GB free", place,
                 free_bytes / 1e9);
}

void probe_abandoned(struct diagnosis *diagnosis)
{
    struct found_runs runs = {0};

    found_runs_search(&runs);
    size_t count = runs.all.count - found_runs_count(&runs, RUN_RECORDING);
    found_runs_free(&runs);
    if (count)
        diagnose(diagnosis, HEALTH_LIMITED,
                 "'sonde recover' saves the newest; 'sonde recover --discard' deletes all",
                 "%zu in %s, not saved", count, raw_folder_place());
    else
        diagnose(diagnosis, HEALTH_OK, NULL, "none");
}
