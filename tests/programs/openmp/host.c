/* Has no OpenMP, and prints 0 if it finds none. Then it runs each plug-in that is named. */
#include <dlfcn.h>
#include <stdio.h>

void GOMP_barrier(void) __attribute__((weak));

int main(int count, char **arguments)
{
    printf("%d\n", GOMP_barrier || dlsym(RTLD_DEFAULT, "GOMP_parallel"));
    for (int i = 1; i < count; i++)
        ((void (*)(void))dlsym(dlopen(arguments[i], RTLD_NOW), "run"))();
    return 0;
}
