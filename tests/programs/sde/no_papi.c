/* Uses the watermarks library, and knows nothing of its events. */
#include <stdio.h>

void simple_init(void);
double simple_compute(double x);

int main(void)
{
    simple_init();
    for (int i = 0; i < 10; i++)
        simple_compute(0.87 * i);
    puts("done");
    return 0;
}
