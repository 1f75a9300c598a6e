#include "common/base/plain.h"

#include <string.h>

size_t plain_decode(const char *text, size_t size, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = 1 + (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0xffU >> (length + 1));

    *character = bytes[0];
    if (length == 1 || length > size || bytes[0] > 0xf4)
        return 1;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 1;
    *character = value;
    return length;
}

size_t plain_encode(uint32_t character, char out[4])
{
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3f));
    out[0] = (char)(lead[length] | character);
    return length;
}

bool plain_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x61c ||
           character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

size_t plain_spell(uint32_t character, char *out, size_t room)
{
    if (!plain_is_control(character))
        return plain_encode(character, out);
    if (character == '\n')
        return (size_t)snprintf(out, room, "\\n");
    if (character == '\t')
        return (size_t)snprintf(out, room, "\\t");
    return (size_t)snprintf(out, room, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
}

static void write_part(FILE *out, const char *text, size_t size)
{
    char buffer[1024];

    for (size_t read = 0; read < size;) {
        size_t used = 0;
        while (read < size && used + sizeof "\\u202e" <= sizeof buffer) {
            uint32_t character;
            read += plain_decode(text + read, size - read, &character);
            used += plain_spell(character, buffer + used, sizeof buffer - used);
        }
        fwrite(buffer, 1, used, out);
    }
}

void plain_write(FILE *out, const char *text)
{
    write_part(out, text, strlen(text));
}

void plain_write_lines(FILE *out, const char *text)
{
    for (;; text++) {
        size_t length = strcspn(text, "\n");
        write_part(out, text, length);
        text += length;
        if (!*text)
            return;
        fputc('\n', out);
    }
}

void plain_write_json(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    for (size_t left = strlen(text); left;) {
        uint32_t character = (unsigned char)*text;
        size_t length = character < 0x80 ? 1 : plain_decode(text, left, &character);
        char bytes[4];

        if (character == '"' || character == '\\')
            putc_unlocked('\\', out);
        if (character >= ' ' && character <= '~')
            putc_unlocked((int)character, out);
        else if (plain_is_control(character))
            fprintf(out, "\\u%04x", character);
        else
            fwrite(bytes, 1, plain_encode(character, bytes), out);
        text += length;
        left -= length;
    }
    putc_unlocked('"', out);
}
