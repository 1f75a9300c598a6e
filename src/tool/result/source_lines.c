#include "tool/result/source_lines.h"

#include "common/base/alloc.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_lines source_lines_of(const char *content, size_t size)
{
    struct source_lines lines = {0};

    if (!content)
        return lines;
    const char *next = content, *end = content + size;
    if (size >= strlen(BYTE_ORDER_MARK) &&
        memcmp(next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        next += strlen(BYTE_ORDER_MARK);
    while (next < end) {
        const char *start = next;

        while (next < end && *next != '\n' && *next != '\r')
            next++;
        VEC_PUSH(&lines.list, (struct source_line){start, next});
        next += end - next >= 2 && next[0] == '\r' && next[1] == '\n' ? 2 : next < end;
    }
    return lines;
}

static struct source_line line_or_none(const struct source_lines *lines, size_t index)
{
    static const char none[] = "";

    return index < lines->list.count ? lines->list.items[index]
                                     : (struct source_line){none, none + 1};
}

static size_t length_of(struct source_line line)
{
    return source_line_is_left_out(line) ? 0 : (size_t)(line.end - line.start);
}

/* Writes the line with the bytes of both, and returns its end; or NULL if they differ. */
static char *overlay_line(struct source_line a, struct source_line b, char *out)
{
    if (source_line_is_left_out(a) && source_line_is_left_out(b))
        *out++ = '\0';
    for (size_t i = 0; i < length_of(a) || i < length_of(b); i++) {
        char of_a = (char)(i < length_of(a) ? a.start[i] : '\0');
        char of_b = (char)(i < length_of(b) ? b.start[i] : '\0');

        if (of_a && of_b && of_a != of_b)
            return NULL;
        *out++ = (char)(of_a | of_b);
    }
    *out++ = '\n';
    return out;
}

/* For the caller to free; NULL if they do not agree. */
static char *overlay(const struct source_file *a, const struct source_file *b, size_t *size)
{
    struct source_lines of_a = source_lines_of(a->content, a->size);
    struct source_lines of_b = source_lines_of(b->content, b->size);
    char *text = alloc_array(a->size + b->size + 2, 1), *out = text;

    for (size_t i = 0; out && (i < of_a.list.count || i < of_b.list.count); i++)
        out = overlay_line(line_or_none(&of_a, i), line_or_none(&of_b, i), out);
    VEC_FREE(&of_a.list);
    VEC_FREE(&of_b.list);
    if (!out) {
        free(text);
        return NULL;
    }
    *size = (size_t)(out - text);
    return text;
}

bool source_texts_agree(const struct source_file *a, const struct source_file *b)
{
    size_t size;
    char *both = overlay(a, b, &size);
    bool agree = both != NULL;

    free(both);
    return agree;
}

static void replace_content(struct source_file *file, const char *text, size_t size,
                            struct arena *arena)
{
    if (file->content && size == file->size && memcmp(text, file->content, size) == 0)
        return;
    file->content = size ? arena_copy(arena, text, size) : NULL;
    file->size = size;
}

void source_text_complete(struct source_file *file, const struct source_file *other,
                          struct arena *arena)
{
    size_t size;

    if (!other->content || (file->content && file->size == other->size &&
                            memcmp(file->content, other->content, file->size) == 0))
        return;
    if (!file->content) {
        file->content = arena_copy(arena, other->content, other->size);
        file->size = other->size;
        return;
    }
    char *both = overlay(file, other, &size);
    if (both)
        replace_content(file, both, size, arena);
    free(both);
}

void source_text_keep(struct source_file *file, const bool *is_kept, struct arena *arena)
{
    struct source_lines lines = source_lines_of(file->content, file->size);
    char *text = alloc_array(file->size + lines.list.count + 1, 1), *out = text, *used = text;

    VEC_EACH(line, &lines.list) {
        const bool *flags = is_kept + (line->start - file->content);
        size_t length = (size_t)(line->end - line->start);
        bool stays = length == 0 && flags[0];

        while (length && !(flags[length - 1] && line->start[length - 1]))
            length--;
        for (size_t i = 0; i < length; i++)
            *out++ = (char)(flags[i] ? line->start[i] : '\0');
        if (!length && !stays)
            *out++ = '\0';
        *out++ = '\n';
        if (length)
            used = out;
    }
    replace_content(file, text, (size_t)(used - text), arena);
    VEC_FREE(&lines.list);
    free(text);
}
