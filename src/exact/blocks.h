/* Finds the copy of a block, and ends those whose original is gone. Call with the lock held. */
#ifndef SONDE_EXACT_BLOCKS_H
#define SONDE_EXACT_BLOCKS_H

#include "exact/origin.h"

/* The target under which the code at this one is kept. */
struct target blocks_normal(struct target target);

/* The live copy, or NULL. A dead one comes back to life if the same code is there again. */
struct block *blocks_find(struct target target);

void blocks_add(struct block *block);

/* For a block whose check of its own bytes failed; another thread may have replaced it since. */
void blocks_kill_if_changed(struct target target);

/* These end the copies of a loaded object's code: those that reach into a range, or those whose
 * original has other bytes now, in the object at an address or in all. */
void blocks_kill_between(uintptr_t start, uintptr_t end);
void blocks_kill_patched(uintptr_t address);
void blocks_kill_changed(bool may_be_running);

enum memory_change { MEMORY_GONE, MEMORY_PROTECTED, MEMORY_WRITABLE_CODE };

void blocks_on_change(uintptr_t start, size_t size, enum memory_change change);

/* Drops every copy without reading it. No thread may be running one. */
void blocks_forget_all(void);

#endif
