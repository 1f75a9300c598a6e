/* A debugger writes its breakpoints into the original code, and knows nothing of the copies. So a
 * thread that reaches one goes on natively. */
#ifndef SONDE_EXACT_DEBUGGER_H
#define SONDE_EXACT_DEBUGGER_H

#include <stdbool.h>
#include <stdint.h>

enum { TRAP_OPCODE = 0xcc };

/* Whether a trap instruction that is reached now can only be the program's own. */
bool debugger_is_trap_the_programs(void);

/* Needs no lock. */
bool debugger_is_check_due(uint64_t now_ns);

/* If the process is traced, ends the copies that lack its breakpoints. Call with the lock held.
 * `is_interrupted` says that the caller will go back to the middle of one. */
void debugger_check(bool is_interrupted);

#endif
