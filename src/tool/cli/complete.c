#include "tool/cli/complete.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/cli/peers.h"
#include "tool/launch/events.h"
#include "tool/result/result.h"

#include <string.h>

struct line {
    const struct command *command;
    char **words;        /* after "sonde" */
    int last;            /* the one being typed */
    const char *stem;    /* the part of it that candidates replace */
    const char *operand; /* the first, or NULL */
};

static void answer(const struct line *line, const char *kind)
{
    printf("%s %td\n", kind, line->stem - line->words[line->last]);
}

/* A name with control characters could not be typed, and would spoil the answer. */
static void offer(const struct line *line, const char *name, const char *meaning)
{
    if (strncmp(name, line->stem, strlen(line->stem)) != 0)
        return;
    char *plain = plain_copy(name, strlen(name));
    if (strcmp(plain, name) == 0) {
        printf("%s\t", name);
        plain_write(stdout, meaning);
        putchar('\n');
    }
    free(plain);
}

static void offer_commands(const struct line *line)
{
    answer(line, "words");
    for (const struct command *const *command = commands; *command; command++)
        offer(line, (*command)->name, (*command)->summary);
    if (line->last == 0)
        offer(line, "help", "describe a command");
    if (line->last == 0 && *line->stem == '-') {
        offer(line, "--help", "list the commands");
        offer(line, "--version", "print the version");
    }
}

static void offer_options(const struct line *line)
{
    answer(line, "words");
    OPTION_EACH(option, line->command) {
        char *name = alloc_format("--%s", option->name);

        offer(line, name, option->help);
        free(name);
    }
}

/* Those of the result that the line names, or else of the newest. */
static void offer_functions(const struct line *line)
{
    struct profile profile = {0};
    struct error ignored;
    char *path = line->operand ? alloc_string(line->operand) : result_find_newest(".", &ignored);

    if (path && result_load(path, &profile, &ignored) == 0)
        VEC_EACH(function, &profile.functions)
            if (*function->name != '[')
                offer(line, function->name, "");
    profile_free(&profile);
    free(path);
}

static void offer_events(struct line *line)
{
    const char *comma = strrchr(line->stem, ',');
    struct event_list list = {0};
    struct error ignored;

    line->stem = comma ? comma + 1 : line->stem;
    answer(line, "words");
    if (event_list_ask((const char *[]){"all", NULL}, &list, &ignored) == 0)
        VEC_EACH(event, &list.events)
            if (!event_is_missing(event))
                offer(line, event->fields[LISTED_NAME], event->fields[LISTED_MEANING]);
    event_list_free(&list);
}

static void offer_peers(const struct line *line)
{
    struct peers peers;
    struct error ignored;

    if (peers_find(&peers, &ignored) == 0)
        VEC_EACH(name, &peers.names)
            offer(line, *name, "");
    peers_free(&peers);
}

/* All of gprofng's flags take a value. */
static void offer_collect_app(const struct line *line)
{
    int next = 3;

    while (next < line->last && *line->words[next] == '-' && strcmp(line->words[next], "--") != 0)
        next += 2;
    if (next < line->last || (next == line->last && *line->stem != '-')) {
        printf("program %d\n", next + (strcmp(line->words[next], "--") == 0));
        return;
    }
    answer(line, "words");
    for (const struct term *flag = line->command->terms; next == line->last && flag->text; flag++)
        offer(line, (char[]){'-', flag->text[1], '\0'}, flag->meaning);
}

static void offer_gprofng(const struct line *line)
{
    bool collects = strcmp(line->words[1], "collect") == 0;

    if (collects && line->last > 2) {
        offer_collect_app(line);
        return;
    }
    answer(line, line->last > 2 && *line->stem != '-' ? "files" : "words");
    if (line->last == 1) {
        offer(line, "collect", "record a program");
        offer(line, "display", "print an experiment");
    } else if (line->last == 2) {
        offer(line, collects ? "app" : "text", "");
    } else if (*line->stem == '-') {
#define COMMAND(name, arguments, function) offer(line, "-" name, "");
#define ALIAS(name, arguments, function)
#define UNSUPPORTED(name, arguments)
#include "tool/gprofng/commands.def"
    }
}

static void offer_subject(struct line *line, enum subject subject)
{
    if (subject == SUBJECT_EVENTS) {
        offer_events(line);
        return;
    }
    bool takes_result =
        subject == SUBJECT_RESULT || (subject == SUBJECT_RESULT_THEN_FUNCTION && !line->operand);

    answer(line, takes_result                ? "results"
                 : subject == SUBJECT_FILE   ? "files"
                 : subject == SUBJECT_FOLDER ? "folders"
                                             : "words");
    if (subject == SUBJECT_FUNCTION || subject == SUBJECT_RESULT_THEN_FUNCTION)
        offer_functions(line);
    if (subject == SUBJECT_PEER)
        offer_peers(line);
}

static void offer_values(struct line *line, const struct command_option *option)
{
    offer_subject(line, option->subject);
    for (int i = 0; option->choices && option->choices[i]; i++)
        offer(line, option->choices[i], option->meanings ? option->meanings[i] : "");
}

/* The option that takes the word after this one as its value, or NULL. */
static const struct command_option *option_awaiting(const struct command *command, const char *word)
{
    const struct command_option *option = option_spelled(command, word);

    /* Of joined letters, only the last can. */
    for (const char *letter = word + 1; word[1] != '-' && *letter; letter++) {
        option = option_spelled(command, (char[]){'-', *letter, '\0'});
        if (!option || (option->value && letter[1]))
            return NULL;
    }
    return option && option->value && *option->value != '[' && !strchr(word, '=') ? option : NULL;
}

static void offer_arguments(struct line *line)
{
    const struct command_option *awaiting = NULL;
    bool options_ended = false;

    for (int i = 1; i <= line->last; i++) {
        const char *word = line->words[i];
        bool is_operand = !awaiting && (options_ended || *word != '-');

        if (is_operand && line->command->subject == SUBJECT_PROGRAM) {
            printf("program %d\n", i);
            return;
        }
        if (i == line->last)
            break;
        if (is_operand && !line->operand)
            line->operand = word;
        options_ended |= strcmp(word, "--") == 0;
        awaiting = is_operand || awaiting ? NULL : option_awaiting(line->command, word);
    }
    const struct command_option *typed = option_spelled(line->command, line->stem);
    const char *equals = strchr(line->stem, '=');

    if (awaiting) {
        offer_values(line, awaiting);
    } else if (options_ended || *line->stem != '-') {
        offer_subject(line, line->command->subject);
    } else if (typed && equals) {
        line->stem = equals + 1;
        offer_values(line, typed);
    } else {
        offer_options(line);
    }
}

void complete_words(char **words)
{
    struct line line = {.words = words};

    if (!*words)
        return;
    while (words[line.last + 1])
        line.last++;
    line.stem = words[line.last];
    line.command = command_named(words[0]);
    if (line.last == 0 || (line.last == 1 && strcmp(words[0], "help") == 0))
        offer_commands(&line);
    else if (!line.command)
        answer(&line, "words");
    else if (line.command->subject == SUBJECT_GPROFNG)
        offer_gprofng(&line);
    else
        offer_arguments(&line);
}
