/* Go's code has no .eh_frame. Its run time has a table of its own, with the depth of the stack at
 * each instruction. This reads those of Go 1.18 and later. */
#ifndef SONDE_UNWIND_GO_X86_64_H
#define SONDE_UNWIND_GO_X86_64_H

#include "runtime/unwind/rule.h"

/* The address of the run time's description of the object, as its file gives it, or 0. */
uint64_t go_find_module(const struct object *object, uintptr_t bias);

/* RULE_UNKNOWN if `pc` is not in Go's code. */
rule go_rule(const struct loaded *loaded, uintptr_t pc, bool is_return, struct memory *memory);

#endif
