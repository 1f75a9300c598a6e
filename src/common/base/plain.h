/* Users' text, made safe for a terminal: valid UTF-8 that can neither move the cursor nor change
 * the direction of what follows. */
#ifndef SONDE_BASE_PLAIN_H
#define SONDE_BASE_PLAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Reads one character of at most `size` bytes and returns its length. A byte that starts no
 * UTF-8 sequence is read as Latin-1. */
size_t plain_decode(const char *text, size_t size, uint32_t *character);
/* Writes its UTF-8 form and returns the length. */
size_t plain_encode(uint32_t character, char out[4]);
bool plain_is_control(uint32_t character);
/* Writes it as plain_write would and returns the length, which is at most 6. */
size_t plain_spell(uint32_t character, char *out, size_t room);

/* Control characters, newlines and tabs among them, come out spelled: \n, \x1b, \u202e. */
void plain_write(FILE *out, const char *text);
/* As plain_write, but newlines stay. */
void plain_write_lines(FILE *out, const char *text);
/* As a JSON string, with its quotes, and as safe. The caller keeps other threads off `out`. */
void plain_write_json(FILE *out, const char *text);

/* What plain_write would print for these bytes, for the caller to free. */
char *plain_copy(const char *text, size_t size);

#endif
