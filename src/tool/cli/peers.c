#include "tool/cli/peers.h"

#include "common/base/alloc.h"
#include "tool/launch/installation.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool peers_have(const struct peers *peers, const char *name)
{
    VEC_EACH(known, &peers->names)
        if (strcmp(*known, name) == 0)
            return true;
    return false;
}

static void add_subfolders(struct peers *peers, const char *parent)
{
    char *path = alloc_format("%s/%s/sonde", peers->prefix, parent);
    DIR *folder = opendir(path);
    struct stat status;

    free(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.' && !peers_have(peers, entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode))
            VEC_PUSH(&peers->names, alloc_string(entry->d_name));
    closedir(folder);
}

int peers_find(struct peers *peers, struct error *error)
{
    struct installation installation;

    *peers = (struct peers){0};
    if (installation_find(&installation, error))
        return -1;
    peers->prefix =
        alloc_format("%.*s", (int)(strlen(installation.lib) - strlen("/lib")), installation.lib);
    add_subfolders(peers, "lib");
    add_subfolders(peers, "include");
    VEC_SORT(&peers->names, compare_names);
    return 0;
}

void peers_free(struct peers *peers)
{
    VEC_EACH(name, &peers->names)
        free(*name);
    VEC_FREE(&peers->names);
    free(peers->prefix);
}
