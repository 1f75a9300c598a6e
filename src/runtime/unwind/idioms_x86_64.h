/* Pieces of x86-64 code that are known by their bytes. */
#ifndef SONDE_UNWIND_IDIOMS_X86_64_H
#define SONDE_UNWIND_IDIOMS_X86_64_H

#include "runtime/unwind/rule.h"

/* Whether a call instruction ends at `address`. */
bool follows_call(uintptr_t address, struct memory *memory);

/* The rule for the places in libc where the table is missing, wrong or slow. */
bool idiom_rule(uintptr_t pc, bool is_return, struct memory *memory, rule *result);

#endif
