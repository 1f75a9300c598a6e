/* Built twice, with other values of ADDITIONS, to be loaded at one address in turn. */
#ifndef ADDITIONS
#define ADDITIONS 1
#endif

double add(double sum)
{
    for (int i = 0; i < ADDITIONS; i++)
        __asm__ volatile("addsd %1, %0" : "+x"(sum) : "x"(1.0));
    return sum;
}
