#include "runtime/waits/names.h"

#include "runtime/regions/node.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_NAMES = 16384 };

const struct file_name name_of_nothing = {.text = ""}, name_of_others = {.text = "[others]"},
                       name_of_pipe = {.text = "pipe", .can_stall = true},
                       name_of_socket = {.text = "socket", .can_stall = true},
                       name_of_quick_socket = {.text = "socket"};

/* A tree that branches on the bits of the keys, and only grows. */
static struct file_name *_Atomic root;
static _Atomic uint32_t name_count;

/* The link to the key's name, or the empty one where it would go. */
static inline struct file_name *_Atomic *link_to(uint64_t key, struct file_name **name)
{
    struct file_name *_Atomic *link = &root;

    for (uint64_t bits = key;
         (*name = atomic_load_explicit(link, memory_order_acquire)) && (*name)->key != key;
         bits >>= NAME_BRANCH_BITS)
        link = &(*name)->branches[bits % (1 << NAME_BRANCH_BITS)];
    return link;
}

const struct file_name *names_find(uint64_t key)
{
    struct file_name *name;

    link_to(key, &name);
    return name || name_count < MOST_NAMES ? name : &name_of_others;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const struct file_name *add(uint64_t key, const char *text, bool can_stall)
{
    size_t length = strlen(text);
    struct file_name *fresh = lasting_memory(sizeof *fresh + length + 1), *known;

    if (!fresh)
        return &name_of_others;
    fresh->key = key;
    fresh->text = memcpy(fresh + 1, text, length);
    fresh->can_stall = can_stall;
    fresh->is_alias = starts_with(text, "/dev/fd/") || starts_with(text, "/dev/std") ||
                      starts_with(text, "/proc/self/fd/");
    name_count++;
    for (;;) {
        struct file_name *_Atomic *link = link_to(key, &known);

        if (known)
            return known;
        if (atomic_compare_exchange_strong(link, &known, fresh))
            return fresh;
    }
}

/* Drops `.` and doubled slashes. `..` is followed only where no symbolic link can be in its way. */
static void join(char *room, const char *folder, bool is_real, const char *path)
{
    char *at = strcmp(folder, "/") == 0 ? room : stpcpy(room, folder);

    for (size_t length; *path; path += length + (path[length] == '/')) {
        for (length = 0; path[length] && path[length] != '/';)
            length++;
        if (length == 0 || (length == 1 && path[0] == '.'))
            continue;
        if (is_real && length == 2 && path[0] == '.' && path[1] == '.') {
            while (at > room && *--at != '/')
                continue;
            continue;
        }
        if (length + 2 > (size_t)(room + PATH_MAX - at))
            break;
        *at++ = '/';
        at = (char *)memcpy(at, path, length) + length;
        is_real = false;
    }
    if (at == room)
        *at++ = '/';
    *at = '\0';
}

static bool is_slow_device(const char *path)
{
    static const char quick[][16] = {"/dev/null", "/dev/zero", "/dev/urandom", "/dev/shm/"};

    for (size_t i = 0; i < sizeof quick / sizeof *quick; i++)
        if (starts_with(path, quick[i]))
            return false;
    return starts_with(path, "/dev/");
}

const struct file_name *names_add_path(uint64_t key, const struct file_name *folder,
                                       bool is_folder_real, const char *path, char *room)
{
    if (folder == &name_of_others)
        return folder;
    join(room, folder ? folder->text : "", is_folder_real, path);
    return add(key, room, is_slow_device(room));
}

const struct file_name *names_of_text(const char *text, bool can_stall)
{
    uint64_t key = names_key(NULL, text) + 1 + can_stall;
    const struct file_name *name = names_find(key);

    return name ? name : add(key, text, can_stall);
}
