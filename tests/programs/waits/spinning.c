/* One thread of two computes, and the other waits for it at a barrier. */
#include "../burn.h"

#include <omp.h>

int main(void)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0)
            BURN(300 * MS);
#pragma omp barrier
        KEEP_FRAME();
    }
    return 0;
}
