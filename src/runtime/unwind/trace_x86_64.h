/* Unwinds code that has no table, by reading on to its return and noting what happens to the
 * stack pointer on the way. Every path out of a function must undo the same frame, so any one
 * path gives the answer. */
#ifndef SONDE_UNWIND_TRACE_X86_64_H
#define SONDE_UNWIND_TRACE_X86_64_H

#include "runtime/unwind/rule.h"

/* Gives a traced rule, RULE_LOST or RULE_UNKNOWN. Reads at most `budget` instructions. */
rule trace_to_return(uintptr_t pc, bool is_return, struct memory *memory, unsigned budget);

#endif
