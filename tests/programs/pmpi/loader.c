/* Has no MPI, and says whether it sees one. Runs the `main` of the library that it is given. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *count, char ***words) __attribute__((weak));

int main(int count, char **words)
{
    if (count < 2)
        return puts(MPI_Init ? "MPI" : "no MPI") < 0;
    void *library = dlopen(words[1], RTLD_NOW);
    int (*run)(int, char **) = library ? dlsym(library, "main") : NULL;
    return run ? run(count - 1, words + 1) : 1;
}
