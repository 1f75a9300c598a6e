/* Spends one second of CPU time in three functions, each under its own caller.
 * A right profile shows burn_60 at 60 %, burn_30 at 30 % and burn_10 at 10 %,
 * under caller_a, caller_b and caller_c respectively, all under main. */
#include "burn.h"

NAMED void burn_60(void)
{
    BURN(120 * MS);
}
NAMED void burn_30(void)
{
    BURN(60 * MS);
}
NAMED void burn_10(void)
{
    BURN(20 * MS);
}

NAMED void caller_a(void)
{
    burn_60();
    KEEP_FRAME();
}
NAMED void caller_b(void)
{
    burn_30();
    KEEP_FRAME();
}
NAMED void caller_c(void)
{
    burn_10();
    KEEP_FRAME();
}

int main(void)
{
    for (int round = 0; round < 5; round++) {
        caller_a();
        caller_b();
        caller_c();
    }
    puts("done");
    return 0;
}
