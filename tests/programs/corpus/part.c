/* One of the files that parts.mk compiles. Each prints a line when the linked program starts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef PART
#define PART 1
#endif

enum { LONGEST = 32 };

static int least(int first, int second)
{
    return first < second ? first : second;
}

static int edit_distance(const char *from, const char *to)
{
    int costs[LONGEST][LONGEST] = {0};
    int rows = (int)strlen(from), columns = (int)strlen(to);

    for (int row = 0; row <= rows; row++)
        for (int column = 0; column <= columns; column++)
            costs[row][column] =
                row == 0 || column == 0
                    ? row + column
                    : least(least(costs[row - 1][column], costs[row][column - 1]) + 1,
                            costs[row - 1][column - 1] + (from[row - 1] != to[column - 1]));
    return costs[rows][columns];
}

__attribute__((constructor)) static void report(void)
{
    char name[LONGEST];

    snprintf(name, sizeof name, "part %d", PART * 37);
    printf("%s: %d\n", name, edit_distance(name, "apart 3"));
}

#if PART == 1
int main(void)
{
    return EXIT_SUCCESS;
}
#endif
