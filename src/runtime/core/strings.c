/* Private copies of the string functions that sonde's code inside a process uses. The program or
 * a sanitizer may replace libc's with ones that are unsafe in a handler or before start-up. */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int value, size_t size);
int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);
size_t strnlen(const char *text, size_t most);
int strcmp(const char *left, const char *right);
int strncmp(const char *left, const char *right, size_t most);
char *stpcpy(char *to, const char *from);
char *strcpy(char *to, const char *from);
char *strrchr(const char *text, int wanted);

typedef uint64_t __attribute__((may_alias, aligned(1))) word;

/* Copies upwards, which memmove relies on. */
void *memcpy(void *to, const void *from, size_t size)
{
    size_t at = 0;

    for (; at + sizeof(word) <= size; at += sizeof(word))
        *(word *)((char *)to + at) = *(const word *)((const char *)from + at);
    for (; at < size; at++)
        ((char *)to)[at] = ((const char *)from)[at];
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to <= (uintptr_t)from)
        return memcpy(to, from, size);
    while (size--)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int value, size_t size)
{
    size_t at = 0;

    for (; at + sizeof(word) <= size; at += sizeof(word))
        *(word *)((char *)to + at) = (unsigned char)value * 0x0101010101010101ULL;
    for (; at < size; at++)
        ((char *)to)[at] = (char)value;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;

    for (size_t at = 0; at < size; at++)
        if (a[at] != b[at])
            return a[at] - b[at];
    return 0;
}

size_t strnlen(const char *text, size_t most)
{
    size_t length = 0;

    while (length < most && text[length])
        length++;
    return length;
}

size_t strlen(const char *text)
{
    return strnlen(text, SIZE_MAX);
}

int strcmp(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return (unsigned char)*left - (unsigned char)*right;
}

int strncmp(const char *left, const char *right, size_t most)
{
    while (most && *left && *left == *right)
        left++, right++, most--;
    return most ? (unsigned char)*left - (unsigned char)*right : 0;
}

char *stpcpy(char *to, const char *from)
{
    while ((*to = *from++))
        to++;
    return to;
}

char *strcpy(char *to, const char *from)
{
    stpcpy(to, from);
    return to;
}

char *strrchr(const char *text, int wanted)
{
    const char *found = NULL;

    do
        found = *text == (char)wanted ? text : found;
    while (*text++);
    return (char *)found;
}
