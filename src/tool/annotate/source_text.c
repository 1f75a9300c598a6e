#include "tool/annotate/source_text.h"

#include "common/base/alloc.h"

#include <string.h>

struct split_file {
    VEC(const char *) lines;
};

struct source_text source_text_open(const struct profile *profile)
{
    return (struct source_text){
        .profile = profile,
        .files = alloc_array(profile->files.count, sizeof(struct split_file)),
    };
}

void source_text_close(struct source_text *text)
{
    for (size_t i = 0; i < text->profile->files.count; i++)
        VEC_FREE(&text->files[i].lines);
    free(text->files);
    arena_free(&text->text);
}

/* As compilers do: LF, CRLF or CR ends a line, NUL is a space, and a byte-order mark is nothing. */
static void split(char *next, const char *end, struct split_file *file)
{
    if (strncmp(next, "\xef\xbb\xbf", 3) == 0)
        next += 3;
    while (next < end) {
        VEC_PUSH(&file->lines, next);
        for (; next < end && *next != '\n' && *next != '\r'; next++) {
            if (*next == '\0')
                *next = ' ';
        }
        size_t ending = next[0] == '\r' && next[1] == '\n' ? 2 : 1;
        *next = '\0';
        next += ending;
    }
}

uint32_t source_line_count(struct source_text *text, uint32_t file)
{
    if (file == NONE)
        return 0;
    const struct source_file *stored = &text->profile->files.items[file];
    if (stored->content && text->files[file].lines.count == 0) {
        char *copy = arena_copy(&text->text, stored->content, stored->size);
        split(copy, copy + stored->size, &text->files[file]);
    }
    return text->files[file].lines.count;
}

const char *source_line(struct source_text *text, uint32_t file, uint32_t line)
{
    if (line == 0 || line > source_line_count(text, file))
        return NULL;
    return text->files[file].lines.items[line - 1];
}
