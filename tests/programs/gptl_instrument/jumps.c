/* Calls that are left by longjmp, and what is called next. */
#include <setjmp.h>

#define APART __attribute__((noinline)) static

static jmp_buf back;
static volatile int sink;

APART void jump(void)
{
    longjmp(back, 1);
}

APART void fall(int depth)
{
    if (depth)
        fall(depth - 1);
    jump();
}

APART void larger_frame(void)
{
    volatile char filler[400];

    filler[0] = 1;
    sink += filler[0];
}

APART void jump_and_return(void)
{
    if (!setjmp(back))
        fall(0);
}

void subject(void)
{
    for (volatile int i = 0; i < 200; i++)
        if (!setjmp(back))
            fall(2);
    larger_frame();
    jump_and_return();
}
