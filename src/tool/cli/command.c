#include "tool/cli/command.h"

#include "common/base/alloc.h"
#include "common/base/nearest.h"
#include "common/base/plain.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

struct given_option {
    const char *name, *value;
};

__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list arguments)
{
    char *message = alloc_vformat(format, arguments);

    fputs("sonde: ", stderr);
    plain_write_lines(stderr, message);
    fputc('\n', stderr);
    free(message);
}

int command_fail(const struct invocation *invocation, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return invocation->command->wraps_program ? STATUS_WRAPPER_FAILED : STATUS_FAILED;
}

int command_usage_error(const struct invocation *invocation, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'sonde %s --help'.\n", invocation->command->name);
    return invocation->command->wraps_program ? STATUS_WRAPPER_FAILED : STATUS_USAGE;
}

const char *option_value_at(const struct invocation *invocation, const char *name, int index)
{
    for (int i = 0; i < invocation->given_count; i++)
        if (strcmp(invocation->given[i].name, name) == 0 && index-- == 0)
            return invocation->given[i].value;
    return NULL;
}

const char *option_value(const struct invocation *invocation, const char *name)
{
    for (int i = invocation->given_count; i-- > 0;)
        if (strcmp(invocation->given[i].name, name) == 0)
            return invocation->given[i].value;
    return NULL;
}

bool option_number(const struct invocation *invocation, const char *name, uint64_t least,
                   uint64_t most, uint64_t *number)
{
    const char *text = option_value(invocation, name);
    char *end;

    if (!text)
        return true;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most) {
        command_usage_error(invocation,
                            "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                            name, least, most, text);
        return false;
    }
    *number = value;
    return true;
}

bool option_choice(const struct invocation *invocation, const char *name,
                   const char *const *choices, int *index)
{
    const char *text = option_value(invocation, name);
    char list[512] = "";

    if (!text)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *index = i;
            return true;
        }
        size_t used = strlen(list);
        const char *separator = choices[i + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", i ? separator : "", choices[i]);
    }
    command_usage_error(invocation, "--%s takes %s, not '%s'", name, list, text);
    return false;
}

static void print_option(const struct command_option *option, FILE *out)
{
    int column = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");

    column += fprintf(out, "--%s", option->name);
    if (option->value)
        column += fprintf(out, " %s", option->value);
    if (column > HELP_COLUMN - 2) {
        fputc('\n', out);
        column = 0;
    }
    for (const char *line = option->help; *line; column = 0) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

static const struct command_option help_option = {"help", 'h', NULL, "print this help"};

void command_print_help(const struct command *command, FILE *out)
{
    fprintf(out, "Usage: sonde %s [OPTIONS]%s%s\n%c%s.\n\nOptions:\n", command->name,
            command->operands ? " " : "", command->operands ? command->operands : "",
            toupper((unsigned char)command->summary[0]), command->summary + 1);
    for (const struct command_option *option = command->options; option && option->name; option++)
        print_option(option, out);
    print_option(&help_option, out);
    if (command->details)
        fprintf(out, "\n%s", command->details);
}

static bool spells(const struct command_option *option, const char *word)
{
    size_t length = strlen(option->name);

    if (word[1] != '-')
        return word[1] == option->letter;
    return strncmp(word + 2, option->name, length) == 0 &&
           (word[2 + length] == '\0' || word[2 + length] == '=');
}

/* Long names are never abbreviated: a new option must not change what an old script means. */
static const struct command_option *find_option(const struct command *command, const char *word)
{
    for (const struct command_option *option = command->options; option && option->name; option++)
        if (spells(option, word))
            return option;
    return spells(&help_option, word) ? &help_option : NULL;
}

static int reject_option(const struct invocation *invocation, const char *word)
{
    const char *name = word + strspn(word, "-");
    char *typed = alloc_format("%.*s", (int)strcspn(name, "="), name);
    struct nearest nearest = {.typed = typed};

    for (const struct command_option *option = invocation->command->options; option && option->name;
         option++)
        nearest_offer(&nearest, option->name);
    int status = nearest.count
                     ? command_usage_error(invocation, "unknown option '%s'; did you mean --%s?",
                                           word, nearest.names[0])
                     : command_usage_error(invocation, "unknown option '%s'", word);
    free(typed);
    return status;
}

/* Takes the option at `*next`, and its value. Returns 0 or an exit status. */
static int take_option(struct invocation *invocation, char ***next)
{
    const char *word = *(*next)++;
    const struct command_option *option = find_option(invocation->command, word);

    if (!option)
        return reject_option(invocation, word);
    bool is_long = word[1] == '-';
    const char *rest = word + 2 + (is_long ? strlen(option->name) : 0);
    const char *value = *rest ? rest + is_long : NULL;
    if (value && !option->value && !is_long)
        return reject_option(invocation, word);
    if (value && !option->value)
        return command_usage_error(invocation, "--%s takes no value", option->name);
    if (!value && option->value && (!**next || strcmp(**next, "--") == 0))
        return command_usage_error(invocation, "%s needs a value (%s)", word, option->value);
    if (!value)
        value = option->value ? *(*next)++ : "";
    invocation->given[invocation->given_count++] = (struct given_option){option->name, value};
    return 0;
}

static int parse(struct invocation *invocation, char **next)
{
    bool options_ended = invocation->command->parses_itself;

    while (*next) {
        if (options_ended || (*next)[0] != '-' || (*next)[1] == '\0') {
            invocation->operands[invocation->operand_count++] = *next++;
            options_ended |= invocation->command->wraps_program;
        } else if (strcmp(*next, "--") == 0) {
            options_ended = true;
            next++;
        } else {
            int status = take_option(invocation, &next);
            if (status)
                return status;
        }
    }
    return 0;
}

int command_run(const struct command *command, int argc, char **argv)
{
    alloc_set_failure_status(command->wraps_program ? STATUS_WRAPPER_FAILED : STATUS_FAILED);
    struct invocation invocation = {
        .command = command,
        .operands = alloc_array((size_t)argc + 1, sizeof(char *)),
        .given = alloc_array((size_t)argc, sizeof(struct given_option)),
    };
    int status = parse(&invocation, argv);

    if (status == 0 && option_value(&invocation, "help"))
        command_print_help(command, stdout);
    else if (status == 0)
        status = command->run(&invocation);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0)
        status = command_fail(&invocation, "cannot write the output: %s", strerror(errno));
    free(invocation.operands);
    free(invocation.given);
    return status;
}
