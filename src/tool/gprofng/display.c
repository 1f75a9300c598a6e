#include "tool/gprofng/display.h"

#include "common/base/alloc.h"
#include "common/base/exit_status.h"
#include "tool/gprofng/state.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_SCRIPT = 16 };

static const struct text_command {
    const char *name;
    int arguments;
    display_command *run; /* NULL if it is not supported */
} commands[] = {
#define COMMAND(name, arguments, function) {name, arguments, function},
#define ALIAS COMMAND
#define UNSUPPORTED(name, arguments) {name, arguments, NULL},
#include "tool/gprofng/commands.def"
};

/* Takes a name, or the start of only one. NULL with `error` set otherwise. */
static const struct text_command *find_command(const char *typed, struct error *error)
{
    const struct text_command *found = NULL, *other = NULL;

    for (size_t i = 0; *typed && i < COUNT_OF(commands); i++) {
        if (strcasecmp(commands[i].name, typed) == 0)
            return &commands[i];
        if (strncasecmp(commands[i].name, typed, strlen(typed)) == 0) {
            other = found;
            found = &commands[i];
        }
    }
    if (other)
        error_set(error, "Ambiguous command: %s (%s or %s?)", typed, other->name, found->name);
    else if (!found)
        error_set(error, "Invalid command: %s ('help' lists the commands)", typed);
    return other ? NULL : found;
}

static int run_command(struct display *display, const struct text_command *command,
                       const char *argument)
{
    if (!command->run) {
        display_say(display, "Warning: the command '%s' is not supported by sonde", command->name);
        return 0;
    }
    if (command->arguments ? !*argument : *argument && *argument != '#')
        return error_set(&display->error, "%s takes %s argument", command->name,
                         command->arguments ? "an" : "no");
    return command->run(display, argument);
}

static void report(struct display *display, int status)
{
    if (status < 0) {
        display_say(display, "Error: %s", display->error.message);
        display->has_failed = true;
    }
}

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

/* The argument is what stands in quotes, or else the rest of the line up to a comment. */
static char *argument_in(char *rest)
{
    char *text = trim(rest);
    char *quote = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;

    if (quote) {
        *quote = '\0';
        return text + 1;
    }
    for (char *at = text; *at; at++)
        if (isblank((unsigned char)*at) && at[1] == '#')
            at[1] = '\0';
    return trim(text);
}

static int run_line(struct display *display, char *line)
{
    char *rest = trim(line);

    if (*rest == '#')
        display_say(display, "%s", rest);
    if (!*rest || *rest == '#')
        return 0;
    const char *name = strsep(&rest, " \t");
    const struct text_command *command = find_command(name + (*name == '-'), &display->error);

    return command ? run_command(display, command, rest ? argument_in(rest) : "") : -1;
}

/* Replaces `*line` with the next, which ends with LF, CR LF or CR. Returns its length, or -1. */
static ssize_t read_line(FILE *in, char **line)
{
    VEC(char) text = {0};
    int byte;

    while ((byte = getc(in)) != EOF && byte != '\n' && byte != '\r')
        VEC_PUSH(&text, (char)byte);
    if (byte == '\r' && (byte = getc(in)) != '\n')
        ungetc(byte, in);
    ssize_t length = byte == EOF && !text.count ? -1 : (ssize_t)text.count;
    VEC_PUSH(&text, '\0');
    free(*line);
    *line = text.items;
    return length;
}

static int run_stream(struct display *display, FILE *in, const char *name)
{
    static const char mark[] = "\xef\xbb\xbf";
    bool is_typed = isatty(fileno(in));
    char *line = NULL;

    for (size_t number = 1; !display->has_quit; number++) {
        fflush(display->out);
        fputs(is_typed ? "(gp-display-text) " : "", stderr);
        ssize_t length = read_line(in, &line);

        if (length < 0)
            break;
        size_t skip = number == 1 && strncmp(line, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
        int status = memchr(line, '\0', (size_t)length)
                         ? error_set(&display->error, "this is not UTF-8 text: it has a NUL byte")
                         : run_line(display, line + skip);

        if (status < 0) {
            display_say(display, "Error: %s, line %zu: %s", name, number, display->error.message);
            display->has_failed |= !is_typed;
        }
    }
    int status =
        ferror(in) ? error_set(&display->error, "cannot read %s: %s", name, strerror(errno)) : 0;
    free(line);
    return status;
}

int run_script(struct display *display, const char *argument)
{
    if (display->script_depth == DEEPEST_SCRIPT) {
        display->has_quit = true;
        return error_set(&display->error, "scripts nest more than %d deep; does %s run itself?",
                         DEEPEST_SCRIPT, argument);
    }
    bool is_file = strcmp(argument, "-") != 0;
    FILE *in = is_file ? fopen(argument, "re") : stdin;

    if (!in)
        return error_set(&display->error, "cannot read %s: %s", argument, strerror(errno));
    display->script_depth++;
    int status = run_stream(display, in, is_file ? argument : "standard input");
    display->script_depth--;
    if (is_file)
        fclose(in);
    return status;
}

int run_quit(struct display *display, const char *argument)
{
    (void)argument;
    display->has_quit = true;
    return 0;
}

int run_help(struct display *display, const char *argument)
{
    (void)argument;
    fputs("Usage: gprofng display text [-COMMAND [ARGUMENT]]... EXPERIMENT...\n\n"
          "Commands run from left to right. Without any, they are read from standard input.\n"
          "There and in scripts they have no dash.\n\n",
          display->out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].run)
            fprintf(display->out, "  %s%s\n", commands[i].name,
                    commands[i].arguments ? " ARGUMENT" : "");
    return 0;
}

struct step {
    const struct text_command *command;
    const char *argument;
};

struct plan {
    VEC(struct step) steps;
    VEC(const char *) experiments;
};

static int read_arguments(int argc, char **argv, struct plan *plan, struct error *error)
{
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];

        if (strcmp(word, "-") == 0) {
            VEC_PUSH(&plan->steps, (struct step){find_command("script", error), word});
        } else if (*word == '-') {
            const struct text_command *command = find_command(word + strspn(word, "-"), error);

            if (!command)
                return -1;
            if (i + command->arguments >= argc)
                return error_set(error, "%s lacks its argument", word);
            VEC_PUSH(&plan->steps, (struct step){command, command->arguments ? argv[i + 1] : ""});
            i += command->arguments;
        } else {
            VEC_PUSH(&plan->experiments, word);
        }
    }
    if (!plan->steps.count)
        VEC_PUSH(&plan->steps, (struct step){find_command("script", error), "-"});
    return 0;
}

static int load_experiments(struct display *display, const struct plan *plan)
{
    display->recorded = ~0U;
    VEC_EACH(name, &plan->experiments) {
        struct loaded loaded;

        if (loaded_open(*name, &loaded, &display->error) < 0)
            return -1;
        VEC_PUSH(&display->experiments, loaded);
        display->recorded &= loaded.recorded;
        VEC_EACH(note, &loaded.profile.notes)
            display_say(display, "Warning: %s: %s", *name, note->text);
    }
    settings_reset_metrics(display);
    return 0;
}

static int run_plan(struct display *display, const struct plan *plan)
{
    if (!plan->experiments.count) {
        if (plan->steps.count && plan->steps.items[0].command->run == run_help)
            return run_help(display, "");
        display_say(display, "Error: name an experiment, as in 'gprofng display text -functions "
                             "test.1.er'");
        return STATUS_USAGE;
    }
    report(display, load_experiments(display, plan));
    display->has_quit = display->has_failed;
    for (size_t i = 0; i < plan->steps.count && !display->has_quit; i++)
        report(display,
               run_command(display, plan->steps.items[i].command, plan->steps.items[i].argument));
    report(display, set_outfile(display, "-"));
    return display->has_failed ? STATUS_FAILED : 0;
}

int gprofng_display_text(int argc, char **argv)
{
    struct display display = {.out = stdout};
    struct plan plan = {0};

    report(&display, read_arguments(argc, argv, &plan, &display.error));
    int status = display.has_failed ? STATUS_USAGE : run_plan(&display, &plan);

    VEC_EACH(loaded, &display.experiments)
        loaded_close(loaded);
    VEC_FREE(&display.experiments);
    VEC_FREE(&plan.steps);
    VEC_FREE(&plan.experiments);
    return status;
}
