/* Half a second of CPU time on lines that name their share: of work's total, the line marked
 * "heavy" takes half, "light" a sixth, and the two calls a sixth each. */
#include "burn.h"

static inline __attribute__((always_inline)) void folded(void)
{
    BURN(20 * MS); /* in folded */
}

NAMED static void called(void)
{
    BURN(20 * MS);
}

NAMED static void work(void)
{
    BURN(60 * MS); /* heavy */
    BURN(20 * MS); /* light */
    folded();      /* inlined call */
    called();      /* real call */
    KEEP_FRAME();
} /* end of work */

int main(void)
{
    for (int round = 0; round < 4; round++)
        work();
    return 0;
}
