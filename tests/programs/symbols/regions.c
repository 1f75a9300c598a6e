/* Two OpenMP regions in one function. A comment "@NAME" marks a line for the tests. */
double values[1000];

__attribute__((noinline)) void sweep(int count)
{
#pragma omp parallel for /* @first */
    for (int i = 0; i < count; i++)
        values[i] += i;
#pragma omp parallel for /* @second */
    for (int i = 0; i < count; i++)
        values[i] *= 3;
}

int main(int count, char **words)
{
    (void)words;
    sweep(count);
    return 0;
}
