/* The names of the process's files. Each is made once, without a lock, and is never freed. */
#ifndef SONDE_WAITS_NAMES_H
#define SONDE_WAITS_NAMES_H

#include "common/base/hash.h"
#include "common/base/syscall.h"

#include <stdbool.h>
#include <string.h>

enum { NAME_BRANCH_BITS = 2 };

struct file_name {
    uint64_t key;
    struct file_name *_Atomic branches[1 << NAME_BRANCH_BITS];
    const char *text;
    bool can_stall; /* it is no plain file, so a call on it may never return */
    bool is_alias;  /* as /dev/stdout is: it stands for whatever a descriptor does */
};

/* `name_of_others` is given to all files once there are too many. */
extern const struct file_name name_of_nothing, name_of_others, name_of_pipe, name_of_socket,
    name_of_quick_socket;

/* The text's next eight bytes, of which those past its end are not defined. */
static inline uint64_t names_word_at(const char *text)
{
    uint64_t word = 0;

    if (__builtin_expect((uintptr_t)text % PAGE_BYTES <= PAGE_BYTES - sizeof word, 1))
        memcpy(&word, text, sizeof word);
    else
        memcpy(&word, text, strnlen(text, sizeof word));
    return word;
}

/* The `folder` of an absolute path is NULL. */
static inline uint64_t names_key(const struct file_name *folder, const char *path)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t key = (uintptr_t)folder * 0x9e3779b97f4a7c15ULL;

    for (;; path += sizeof key) {
        uint64_t word = names_word_at(path), ends = (word - ones) & ~word & ones << 7;

        if (ends)
            return hash_number(key ^ (word & (ends ^ (ends - 1))));
        key = (key ^ word) * 0x9e3779b97f4a7c15ULL;
        key ^= key >> 32;
    }
}

/* NULL if it is yet to be added. */
const struct file_name *names_find(uint64_t key);
/* `room` holds PATH_MAX. */
const struct file_name *names_add_path(uint64_t key, const struct file_name *folder,
                                       bool is_folder_real, const char *path, char *room);

/* For a text that the kernel gave. */
const struct file_name *names_of_text(const char *text, bool can_stall);

#endif
