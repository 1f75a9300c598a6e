/* Burns 100 ms in first_half, prints its process id, waits for a byte or the end of its input,
 * burns 100 ms in second_half and prints "done". */
#include "burn.h"
#include <unistd.h>

NAMED void first_half(void)
{
    BURN(100 * MS);
}

NAMED void second_half(void)
{
    BURN(100 * MS);
}

int main(void)
{
    first_half();
    printf("%d\n", getpid());
    fflush(stdout);
    getchar();
    second_half();
    puts("done");
    return 0;
}
