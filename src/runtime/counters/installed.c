#include "runtime/counters/installed.h"

#include "runtime/core/objects.h"

#include <string.h>
#include <unistd.h>

bool installed_path(const char *file, char path[static PATH_MAX])
{
    static const char preload[] = "/libsonde-"; /* these hold the runtime too, and lie in sonde/ */
    struct loaded_object self;
    const char *slash = object_at(preload, &self) ? strrchr(self.path, '/') : NULL;
    size_t folder_size = slash ? (size_t)(slash + 1 - self.path) : 0;

    if (!slash || folder_size + sizeof "../" + strlen(file) > PATH_MAX)
        return false;
    memcpy(path, self.path, folder_size);
    strcpy(stpcpy(path + folder_size, strncmp(slash, preload, strlen(preload)) == 0 ? "../" : ""),
           file);
    return access(path, F_OK) == 0;
}
