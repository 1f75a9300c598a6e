/* Hears of each library as it is loaded. */
#include "preload/next.h"
#include "runtime/core/keep.h"

INTERPOSED void __gmon_start__(void);

/* The start-up code of every library calls this if it exists: once the library is relocated, and
 * before its constructors. A program that is built with -pg has its own, for its own start. */
void __gmon_start__(void)
{
    keep_loaded_object((uintptr_t)__builtin_return_address(0));
}
