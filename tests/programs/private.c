/* Spends 30 ms in `first`, or in `second` if it is rank 1 or has the argument 2. No word that ends
 * in SECRET belongs to a function with costs. */
#include "burn.h"

const char *global = "GLOBALSECRET";

NAMED void first(void)
{
    BURN(30 * MS); /* FIRSTWORK */
}
NAMED const char *neighbour(void)
{
    return "NEIGHBOURSECRET";
}
NAMED void second(void)
{
    BURN(30 * MS); /* SECONDWORK */
}

int main(int count, char **words)
{
    const char *rank = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");

    if ((rank && *rank == '1') || (count > 1 && *words[1] == '2'))
        second();
    else
        first();
    KEEP_FRAME();
    return 0;
}
