#include "common/base/nearest.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_COMPARED = 128, SHORTEST_PART = 3 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int differ(char a, char b)
{
    return tolower((unsigned char)a) != tolower((unsigned char)b);
}

/* Insertions, deletions, changes, and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t rows[3][LONGEST_COMPARED + 1] = {{0}};

    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a_length; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

        row[0] = (uint8_t)i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t edits = least(least(above[j], row[j - 1]) + 1,
                                 (size_t)above[j - 1] + (size_t)differ(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && !differ(a[i - 1], b[j - 2]) && !differ(a[i - 2], b[j - 1]))
                edits = least(edits, (size_t)two_above[j - 2] + 1);
            row[j] = (uint8_t)edits;
        }
    }
    return rows[a_length % 3][b_length];
}

/* SIZE_MAX if it is not near. A name that only contains `typed` ranks after any near spelling. */
static size_t distance_to(const char *typed, const char *candidate)
{
    size_t typed_length = strlen(typed), length = strlen(candidate);

    if (typed_length <= LONGEST_COMPARED && length <= LONGEST_COMPARED) {
        size_t edits = edit_distance(typed, typed_length, candidate, length);
        if (edits <= (typed_length + 1) / 3)
            return edits;
    }
    if (typed_length >= SHORTEST_PART && strcasestr(candidate, typed))
        return LONGEST_COMPARED + length;
    return SIZE_MAX;
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    size_t distance = distance_to(nearest->typed, candidate);
    size_t place = 0;

    for (; place < nearest->count && nearest->distances[place] <= distance; place++)
        if (strcmp(nearest->names[place], candidate) == 0)
            return;
    if (distance == SIZE_MAX || place == NEAREST_MOST)
        return;
    nearest->count = least(nearest->count + 1, NEAREST_MOST);
    for (size_t i = nearest->count - 1; i > place; i--) {
        nearest->names[i] = nearest->names[i - 1];
        nearest->distances[i] = nearest->distances[i - 1];
    }
    nearest->names[place] = candidate;
    nearest->distances[place] = distance;
}
