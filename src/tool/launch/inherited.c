#include "tool/launch/inherited.h"

#include "common/base/decimal.h"
#include "common/base/file_copy.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* sonde's own all close at exec. The number stays taken, so that none of them becomes stdout. */
static void let_go(int descriptor, int null, const char *output)
{
    struct stat status;

    if (fcntl(descriptor, F_GETFD) == 0 && fstat(descriptor, &status) == 0 &&
        !S_ISDIR(status.st_mode) && !file_is_at(descriptor, output))
        dup2(null, descriptor);
}

void inherited_let_go(const char *output)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (null < 0)
        return;
    let_go(STDIN_FILENO, null, output);
    let_go(STDOUT_FILENO, null, output);

    DIR *listing = opendir("/proc/self/fd");
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (decimal_get(entry->d_name) > STDERR_FILENO)
            let_go((int)decimal_get(entry->d_name), null, output);
    if (listing)
        closedir(listing);
    close(null);
}
