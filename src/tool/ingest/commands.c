#include "tool/ingest/commands.h"

#include "common/base/alloc.h"
#include "common/stream/command_record.h"
#include "common/stream/layout.h"
#include "tool/result/secrets.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_COMMAND = sizeof((struct raw_header *)0)->command - 1, LONGEST_FRAGMENT = 200 };

static const char *join(struct arena *arena, const char *const *words, size_t count, bool is_cut)
{
    char line[LONGEST_COMMAND + 2] = "";
    size_t length = 0;

    for (size_t i = 0; i < count && length < sizeof line; i++)
        length +=
            (size_t)snprintf(line + length, sizeof line - length, "%s%s", i ? " " : "", words[i]);
    return arena_format(arena, "%.*s%s", LONGEST_COMMAND, line,
                        is_cut || length > LONGEST_COMMAND ? "..." : "");
}

/* The first half of a secret could not be told for one. */
static void drop_fragment(char *text)
{
    for (size_t end = LONGEST_COMMAND; end > LONGEST_COMMAND - LONGEST_FRAGMENT; end--)
        if (strchr(" " RAW_WORD_BREAK, text[end - 1])) {
            text[end] = '\0';
            return;
        }
    text[LONGEST_COMMAND] = '\0';
}

static const char *mask(struct secrets *secrets, const char *raw, struct arena *arena)
{
    VEC(const char *) words = {0};
    char *text = alloc_string(raw), *rest = text;
    bool is_cut = strlen(text) > LONGEST_COMMAND;

    if (is_cut)
        drop_fragment(text);
    while (rest)
        VEC_PUSH(&words, strsep(&rest, RAW_WORD_BREAK));
    VEC_PUSH(&words, NULL);
    const char *command = join(arena, (const char *const *)secrets_mask_words(secrets, words.items),
                               words.count - 1, is_cut);
    VEC_FREE(&words);
    free(text);
    return command;
}

void commands_settle(struct profile *profile, bool keeps_arguments)
{
    struct run *run = &profile->run;
    const char *own = join(&profile->text, run->arguments.items, run->arguments.count, false);
    struct secrets secrets = secrets_of_environment();

    /* In the order of their starts, so that a secret which a parent names is known in its child. */
    VEC_EACH(process, &profile->processes) {
        const char *masked = mask(&secrets, process->command, &profile->text);

        process->command = *process->command == *RAW_RUN_COMMAND ? own : masked;
    }
    run->child_arguments = keeps_arguments ? CHILD_ARGUMENTS_ALL : CHILD_ARGUMENTS_FILES;
    secrets_free(&secrets);
}
