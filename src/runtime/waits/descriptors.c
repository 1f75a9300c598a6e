#include "runtime/waits/descriptors.h"

#include "common/base/bulky.h"
#include "common/base/decimal.h"
#include "common/base/map_once.h"
#include "runtime/waits/entry.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>

enum { BLOCK_FILES = 8192, BLOCKS = 128, FOLDER_CHECKS = 64 };
enum { NULL_DEVICE = 1 << 8 | 3 };

/* An entry is 0, or a name's address, or a thread's while that asks the kernel. */
enum { IS_BEING_ASKED = 1 };
typedef _Atomic uintptr_t entry;

BULKY entry low_descriptors[LOW_DESCRIPTORS];
BULKY static void *_Atomic blocks[BLOCKS];
static _Atomic uint32_t folder_generation;
static _Atomic bool does_folder_change_unseen;

/* NULL if there is none yet, and none `is_needed`. */
static inline entry *entry_of(uintptr_t file, bool is_needed)
{
    if (__builtin_expect(file < LOW_DESCRIPTORS, 1))
        return &low_descriptors[file];
    if (file / BLOCK_FILES >= BLOCKS)
        return NULL;
    void *_Atomic *place = &blocks[file / BLOCK_FILES];
    entry *block = is_needed ? map_once(place, BLOCK_FILES * sizeof *block) : *place;

    return block ? &block[file % BLOCK_FILES] : NULL;
}

static inline uintptr_t value_of(const entry *place)
{
    return place ? atomic_load_explicit(place, memory_order_acquire) : 0;
}

static inline void set(uintptr_t file, uintptr_t value)
{
    entry *place = entry_of(file, value != 0);

    if (place && value_of(place) != value)
        atomic_store_explicit(place, value, memory_order_release);
}

void wait_forget_files(unsigned first, unsigned last)
{
    for (uintptr_t file = first; file <= last && file / BLOCK_FILES < BLOCKS; file++)
        if (entry_of(file, false))
            set(file, 0);
        else
            file |= BLOCK_FILES - 1;
}

/* The child of a vfork has descriptors of its own, so it may only make the table forget. */
void wait_note_channel(int file, enum wait_channel channel)
{
    const struct file_name *name = channel == WAIT_PIPE     ? &name_of_pipe
                                   : channel == WAIT_SOCKET ? &name_of_socket
                                                            : &name_of_quick_socket;

    set((uintptr_t)file, waiting_thread() ? (uintptr_t)name : 0);
}

void wait_note_blocking(int file, bool can_block)
{
    uintptr_t value = value_of(entry_of((uintptr_t)file, false));

    if (value == (uintptr_t)&name_of_socket || value == (uintptr_t)&name_of_quick_socket)
        wait_note_channel(file, can_block ? WAIT_SOCKET : WAIT_NONBLOCKING_SOCKET);
}

void wait_note_copy(int source, int file)
{
    uintptr_t value = value_of(entry_of((uintptr_t)source, false));

    set((uintptr_t)file, value & IS_BEING_ASKED || !waiting_thread() ? 0 : value);
}

void wait_forget_folder(void)
{
    folder_generation++;
}

void wait_distrust_folder(void)
{
    does_folder_change_unseen = true;
}

static char *room_of(const struct thread *thread)
{
    return (char *)thread->call_track.frames;
}

/* The first reading of a link in /proc takes as long as a hundred other system calls. NULL if the
 * descriptor is not open. */
static const struct file_name *ask_kernel(uintptr_t file, char *room)
{
    static const struct file_name null_device = {.text = "/dev/null"};
    char path[sizeof "/proc/thread-self/fd/" + DECIMAL_BYTES];
    struct stat status = {0};
    struct statfs system = {0};

    if (SYSCALL(fstat, file, &status) != 0)
        return NULL;
    if (S_ISSOCK(status.st_mode))
        return &name_of_socket;
    if (S_ISCHR(status.st_mode) && status.st_rdev == NULL_DEVICE)
        return &null_device;
    if (S_ISFIFO(status.st_mode) && SYSCALL(fstatfs, file, &system) == 0 &&
        system.f_type == PIPEFS_MAGIC)
        return &name_of_pipe;
    *decimal_put(stpcpy(path, "/proc/thread-self/fd/"), file) = '\0';
    long length = SYSCALL(readlinkat, AT_FDCWD, path, room, PATH_MAX - 1);
    room[length > 0 ? length : 0] = '\0';
    return names_of_text(room, !S_ISREG(status.st_mode));
}

/* The answer is kept only if the descriptor was not closed meanwhile. */
static __attribute__((noinline)) const struct file_name *look_up(struct thread *thread,
                                                                 uintptr_t file, uintptr_t value)
{
    if (file > INT_MAX || !is_own(thread))
        return &name_of_nothing;
    entry *place = entry_of(file, true);
    uintptr_t claim = (uintptr_t)thread | IS_BEING_ASKED;
    bool is_claimed = place && atomic_compare_exchange_strong(place, &value, claim);
    const struct file_name *name = ask_kernel(file, room_of(thread));

    if (is_claimed)
        atomic_compare_exchange_strong(place, &claim, (uintptr_t)name);
    return name ? name : &name_of_nothing;
}

const struct file_name *descriptor_name(struct thread *thread, uintptr_t file)
{
    uintptr_t value = value_of(entry_of(file, false));

    return value && !(value & IS_BEING_ASKED) ? (const struct file_name *)value
                                              : look_up(thread, file, value);
}

const struct file_name *descriptor_name_for_guest(struct thread *thread, uintptr_t file)
{
    const struct file_name *name = ask_kernel(file, room_of(thread));

    return name ? name : &name_of_nothing;
}

/* NULL if it has no name any more. */
static const struct file_name *read_folder(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;
    uint32_t generation = folder_generation;
    char *room = room_of(thread);
    const struct file_name *folder =
        SYSCALL(getcwd, room, PATH_MAX) > 0 && room[0] == '/' ? names_of_text(room, false) : NULL;

    if (waits->folder && folder != waits->folder && waits->folder_generation == folder_generation)
        does_folder_change_unseen = true;
    waits->folder_generation = generation;
    return waits->folder = folder;
}

/* A program may change it by an inline system call. So it is checked at first, now and then, and
 * for a new file. */
static const struct file_name *working_folder(struct thread *thread, const char *path)
{
    struct thread_waits *waits = &thread->waits;
    bool is_trusted = ++waits->folder_uses > FOLDER_CHECKS && waits->folder_uses % FOLDER_CHECKS &&
                      waits->folder && waits->folder_generation == folder_generation &&
                      !does_folder_change_unseen && names_find(names_key(waits->folder, path));

    return is_trusted ? waits->folder : read_folder(thread);
}

static const struct file_name *name_of_path(struct thread *thread, int at, const char *path)
{
    bool is_absolute = path[0] == '/';
    const struct file_name *folder = is_absolute      ? NULL
                                     : at == AT_FDCWD ? working_folder(thread, path)
                                                      : descriptor_name(thread, (uintptr_t)at);

    if (!is_absolute && (!folder || !folder->text[0]))
        return NULL;
    uint64_t key = names_key(folder, path);
    const struct file_name *name = names_find(key);

    return name ? name
                : names_add_path(key, folder, is_absolute || at == AT_FDCWD, path, room_of(thread));
}

const struct file_name *descriptor_opened(struct thread *thread, int file, int folder,
                                          const char *path)
{
    const struct file_name *name = path ? name_of_path(thread, folder, path) : NULL;

    set((uintptr_t)file, name && !name->is_alias ? (uintptr_t)name : 0);
    return descriptor_name(thread, (uintptr_t)file);
}
