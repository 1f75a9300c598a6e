/* Makes the copies of blocks. Call with the lock held. */
#ifndef SONDE_EXACT_TRANSLATE_H
#define SONDE_EXACT_TRANSLATE_H

#include "exact/block.h"
#include "exact/exact.h"

/* Fills the tables of indirect branches. */
bool translate_init(void);

/* The target's copy, made if need be; or NULL, with the reason. */
struct block *translate(struct target target, enum exact_trouble *trouble);

/* The same, and from now on indirect branches find it without the translator. */
struct block *translate_indirect(struct target target, enum exact_trouble *trouble);

#endif
