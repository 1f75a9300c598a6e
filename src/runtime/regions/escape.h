/* Makes a region's name safe for one line of a terminal or a log, in any locale. */
#ifndef SONDE_REGIONS_ESCAPE_H
#define SONDE_REGIONS_ESCAPE_H

#include <stddef.h>

enum { ESCAPED_BYTES = 4 }; /* at most, for each byte of the name */

/* Writes all but printable ASCII as \xNN. Returns the end, and adds no NUL. */
static inline char *escape_name(char *out, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)name[i];
        if (byte >= ' ' && byte < 0x7f) {
            *out++ = (char)byte;
        } else {
            *out++ = '\\';
            *out++ = 'x';
            *out++ = "0123456789abcdef"[byte >> 4];
            *out++ = "0123456789abcdef"[byte & 15];
        }
    }
    return out;
}

#endif
