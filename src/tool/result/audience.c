#include "tool/result/audience.h"

#include "common/base/alloc.h"
#include "tool/result/draft.h"

#include <endian.h>
#include <errno.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_NAME "system.posix_acl_access"

enum { MOST_ACL_ENTRIES = 128 };

struct acl {
    struct posix_acl_xattr_header header;
    struct posix_acl_xattr_entry entries[MOST_ACL_ENTRIES];
};

static struct circle meet(struct circle a, struct circle b)
{
    if (a.reach == REACH_ALL || b.reach == REACH_ALL)
        return a.reach == REACH_ALL ? b : a;
    bool is_group = a.reach == REACH_GROUP && b.reach == REACH_GROUP && a.group == b.group;

    return (struct circle){is_group ? REACH_GROUP : REACH_OWNER, a.group,
                           a.owner == b.owner ? a.owner : geteuid()};
}

/* With an ACL the group's bits are only a mask, and an entry may shut out a member of any group. */
static bool acl_shuts_out_some(int file, const char *path, unsigned right)
{
    struct acl acl;
    ssize_t size = file >= 0 ? fgetxattr(file, ACL_NAME, &acl, sizeof acl)
                             : getxattr(path, ACL_NAME, &acl, sizeof acl);

    if (size < (ssize_t)sizeof acl.header)
        return size < 0 && errno == ERANGE;
    for (size_t i = 0; i < ((size_t)size - sizeof acl.header) / sizeof *acl.entries; i++)
        if ((le16toh(acl.entries[i].e_tag) & (ACL_USER | ACL_GROUP_OBJ | ACL_GROUP)) &&
            !(le16toh(acl.entries[i].e_perm) & right))
            return true;
    return false;
}

/* Those who have a right, S_IROTH or S_IXOTH. What is gone has shut nobody out. */
static struct circle circle_of(int file, const char *path, unsigned right)
{
    struct stat status;

    if ((file >= 0 ? fstat(file, &status) : stat(path, &status)) != 0)
        return (struct circle){errno == ENOENT ? REACH_ALL : REACH_OWNER, 0, geteuid()};
    struct circle circle = {REACH_OWNER, status.st_gid, status.st_uid};

    if ((status.st_mode >> 3 & right) && !acl_shuts_out_some(file, path, right))
        circle.reach = status.st_mode & right ? REACH_ALL : REACH_GROUP;
    return circle;
}

/* Those who can enter each folder on the way to `path`, with its links followed. */
static struct circle circle_of_way(const char *path)
{
    char *folder = alloc_format("%.*s.", path_folder_length(path), path);
    char *way = realpath(path, NULL), *real_folder = way ? NULL : realpath(folder, NULL);
    struct circle circle = {.reach = REACH_ALL};

    if (!way)
        way = real_folder ? alloc_format("%s/", real_folder) : alloc_string(path);
    for (char *slash; (slash = strrchr(way, '/')) && slash > way;) {
        *slash = '\0';
        circle = meet(circle, circle_of(-1, way, S_IXOTH));
    }
    free(way);
    free(real_folder);
    free(folder);
    return circle;
}

void audience_narrow(struct audience *audience, int file, const char *path)
{
    audience_meet(audience,
                  &(struct audience){circle_of(file, path, S_IROTH), circle_of_way(path)});
}

void audience_meet(struct audience *audience, const struct audience *other)
{
    audience->of_files = meet(audience->of_files, other->of_files);
    audience->of_folders = meet(audience->of_folders, other->of_folders);
}

static bool is_within(struct circle inner, struct circle outer)
{
    if (inner.reach == REACH_ALL || outer.reach == REACH_ALL)
        return outer.reach == REACH_ALL;
    return (inner.owner == outer.owner || inner.owner == geteuid()) &&
           (inner.reach == REACH_OWNER ||
            (outer.reach == REACH_GROUP && inner.group == outer.group));
}

struct circle audience_at(const struct audience *audience, const char *path)
{
    return is_within(circle_of_way(path), audience->of_folders)
               ? audience->of_files
               : meet(audience->of_files, audience->of_folders);
}

/* The group's bits would also open the file to all whom an inherited ACL names. */
mode_t circle_allows(struct circle circle, int file, mode_t mode)
{
    struct stat status;

    if (circle.reach == REACH_ALL)
        return mode;
    bool admits_group = circle.reach == REACH_GROUP && fstat(file, &status) == 0 &&
                        status.st_gid == circle.group && fgetxattr(file, ACL_NAME, NULL, 0) <= 0;
    return mode & (admits_group ? S_IRWXU | S_IRWXG : S_IRWXU);
}
