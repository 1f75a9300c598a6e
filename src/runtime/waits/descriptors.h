/* The name of what each descriptor stands for. The call that makes one gives it its name, at no
 * system call's cost. The kernel is asked only about the others, and only once they are used. The
 * caller holds the thread's call track. */
#ifndef SONDE_WAITS_DESCRIPTORS_H
#define SONDE_WAITS_DESCRIPTORS_H

#include "runtime/core/thread.h"
#include "runtime/waits/names.h"
#include "runtime/waits/waits.h"

enum { LOW_DESCRIPTORS = 1024 };

/* The address of each one's name, if that is known. */
extern _Atomic uintptr_t low_descriptors[LOW_DESCRIPTORS] EXPORTED(low_descriptors);

/* Never NULL. `file` may be any value. */
const struct file_name *descriptor_name(struct thread *thread, uintptr_t file);

/* The same for the child of a vfork, whose descriptors are not the table's. */
const struct file_name *descriptor_name_for_guest(struct thread *thread, uintptr_t file);

/* As wait_end_open has them, for a call that succeeded. */
const struct file_name *descriptor_opened(struct thread *thread, int file, int folder,
                                          const char *path);

#endif
