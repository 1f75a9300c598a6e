#include "runtime/counters/installed.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool installed_path(const char *file, char path[static PATH_MAX])
{
    static const char preload[] = "/libsonde-"; /* these hold the runtime too, and lie in sonde/ */
    Dl_info self;
    const char *slash = dladdr(preload, &self) ? strrchr(self.dli_fname, '/') : NULL;

    if (!slash)
        return false;
    snprintf(path, PATH_MAX, "%.*s/%s%s", (int)(slash - self.dli_fname), self.dli_fname,
             strncmp(slash, preload, strlen(preload)) == 0 ? "../" : "", file);
    return access(path, F_OK) == 0;
}
