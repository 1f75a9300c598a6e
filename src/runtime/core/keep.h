/* Asks the launcher to keep the files of loaded objects; see common/stream/kept_record.h. */
#ifndef SONDE_CORE_KEEP_H
#define SONDE_CORE_KEEP_H

#include "runtime/unwind/unwind.h"

/* For the objects that the program started with. */
void keep_startup_objects(void);

/* For the library at `address`, which has just been loaded. It may wait for the answer. */
void keep_loaded_object(uintptr_t address) EXPORTED(keep_loaded_object);

/* For an object that a walk has met. Never waits, and is safe in a signal handler. */
void keep_object(const struct code_object *object);

/* Waits until the files that this image asked for are safe, unless the launcher is gone or stuck.
 */
void keep_await(void);

#endif
