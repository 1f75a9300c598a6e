#include "runtime/lifecycle/arguments.h"

#include "common/base/syscall.h"
#include "common/stream/command_record.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

/* Each takes about a microsecond. */
enum { MOST_LOOKUPS = 128 };

struct line {
    char *text;
    size_t length, room;
    int lookups;
};

static void append(struct line *line, const char *text)
{
    size_t size = strnlen(text, line->room - line->length);

    memcpy(line->text + line->length, text, size);
    line->length += size;
}

static void append_word(struct line *line, const char *word)
{
    append(line, RAW_WORD_BREAK);
    append(line, word);
}

/* Folders get half of the room, so that a compiler's include paths do not crowd out its source. */
static bool is_worth_keeping(struct line *line, const char *path)
{
    struct stat status = {0};

    return *path && line->lookups++ < MOST_LOOKUPS &&
           SYSCALL(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) ==
               0 &&
           (!S_ISDIR(status.st_mode) || line->length < line->room / 2);
}

/* The word, or the value in --input=FILE or if=FILE; NULL if neither exists. This is the only
 * moment to look: a temporary file is soon gone, and the working folder changes. */
static const char *file_named_by(struct line *line, const char *word)
{
    if (*word != '-' && is_worth_keeping(line, word))
        return word;
    while (*word && *word != '=')
        word++;
    return *word && is_worth_keeping(line, word + 1) ? word + 1 : NULL;
}

void arguments_keep(const struct raw_run *run, char *const arguments[], char *command, size_t size)
{
    struct line line = {.room = size - 1};
    bool is_first = !run->images && !run->miss_count, has_dropped = false;

    line.text = command;
    if (is_first)
        append(&line, RAW_RUN_COMMAND);
    if (!arguments[0] || (is_first && !run->keeps_arguments))
        return;
    append(&line, arguments[0]);
    for (size_t i = 1; arguments[i] && line.length < line.room; i++) {
        const char *kept = run->keeps_arguments ? arguments[i] : file_named_by(&line, arguments[i]);

        if (kept || !has_dropped)
            append_word(&line, kept ? kept : "...");
        has_dropped = !kept;
        if (has_dropped && line.lookups >= MOST_LOOKUPS)
            break;
    }
}
