#include "tool/annotate/source_text.h"

#include "common/base/alloc.h"

#include <string.h>

struct source_text source_text_open(const struct profile *profile)
{
    return (struct source_text){
        .profile = profile,
        .files = alloc_array(profile->files.count, sizeof(struct source_lines)),
    };
}

void source_text_close(struct source_text *text)
{
    for (size_t i = 0; i < text->profile->files.count; i++)
        VEC_FREE(&text->files[i].list);
    free(text->files);
    arena_free(&text->text);
}

const struct source_lines *source_lines(struct source_text *text, uint32_t file)
{
    const struct source_file *stored = &text->profile->files.items[file];

    if (text->files[file].list.count == 0)
        text->files[file] = source_lines_of(stored->content, stored->size);
    return &text->files[file];
}

uint32_t source_line_count(struct source_text *text, uint32_t file)
{
    return file == NONE ? 0 : (uint32_t)source_lines(text, file)->list.count;
}

/* To compilers too, NUL is a space. */
const char *source_line(struct source_text *text, uint32_t file, uint32_t line)
{
    if (line == 0 || line > source_line_count(text, file))
        return NULL;
    struct source_line stored = text->files[file].list.items[line - 1];
    if (source_line_is_left_out(stored))
        return NULL;
    size_t length = (size_t)(stored.end - stored.start);
    char *copy = arena_copy(&text->text, stored.start, length);
    for (size_t i = 0; i < length; i++)
        if (!copy[i])
            copy[i] = ' ';
    return copy;
}
