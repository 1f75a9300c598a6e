#include "tool/cli/options.h"

#include "common/base/alloc.h"
#include "common/base/nearest.h"
#include "tool/cli/messages.h"
#include "tool/render/words.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

const struct command_option help_option = {"help", 'h', .help = "print this help"};

const struct command_option *option_after(const struct command *command,
                                          const struct command_option *option)
{
    if (option == &help_option)
        return NULL;
    option = option ? option + 1 : command->options;
    return option && option->name ? option : &help_option;
}

/* Names are never abbreviated: a new option must not change what an old script means. */
static const struct command_option *option_named(const struct command *command, const char *name)
{
    size_t length = strcspn(name, "=");

    OPTION_EACH(option, command)
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static const struct command_option *option_lettered(const struct command *command, char letter)
{
    OPTION_EACH(option, command)
        if (option->letter == letter)
            return option;
    return NULL;
}

const struct command_option *option_spelled(const struct command *command, const char *word)
{
    if (word[0] != '-' || !word[1])
        return NULL;
    if (word[1] == '-')
        return option_named(command, word + 2);
    return word[2] ? NULL : option_lettered(command, word[1]);
}

char *choices_in_words(const char *const *choices)
{
    char *list = NULL;

    for (int i = 0; choices[i]; i++)
        words_append(&list, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    return list;
}

static int choice_index(const struct command_option *option, const char *value)
{
    for (int i = 0; option->choices && option->choices[i]; i++)
        if (strcasecmp(value, option->choices[i]) == 0)
            return i;
    return -1;
}

static int reject_choice(const struct invocation *invocation, const struct command_option *option,
                         const char *value)
{
    struct nearest nearest = {.typed = value};
    char *list = choices_in_words(option->choices);
    char *message = alloc_format("--%s takes %s, not '%s'", option->name, list, value);

    for (const char *const *choice = option->choices; *choice; choice++)
        nearest_offer(&nearest, *choice);
    if (nearest.count)
        words_append(&message, "; did you mean '%s'?", nearest.names[0]);
    int status = command_usage_error(invocation, "%s", message);
    free(message);
    free(list);
    return status;
}

static int reject_option(const struct invocation *invocation, const char *word)
{
    const char *name = word + strspn(word, "-");
    char *typed = alloc_format("%.*s", (int)strcspn(name, "="), name);
    char *message = alloc_format("unknown option '%s'", word);
    struct nearest nearest = {.typed = typed};
    const struct command_option *owner = NULL;

    OPTION_EACH(option, invocation->command) {
        nearest_offer(&nearest, option->name);
        if (!owner && choice_index(option, typed) >= 0)
            owner = option;
    }
    if (owner)
        words_append(&message, "; did you mean --%s %s?", owner->name, typed);
    else if (nearest.count)
        words_append(&message, "; did you mean --%s?", nearest.names[0]);
    int status = command_usage_error(invocation, "%s", message);
    free(message);
    free(typed);
    return status;
}

/* `value` is what was attached to the option, or NULL. These return 0 or an exit status. */
static int take_value(struct invocation *invocation, const struct command_option *option,
                      const char *value, char ***next)
{
    if (value && !option->value)
        return command_usage_error(invocation, "--%s takes no value", option->name);
    if (!value && option->value) {
        if (!**next || strcmp(**next, "--") == 0 || option_spelled(invocation->command, **next))
            return command_usage_error(invocation, "--%s needs a value (%s)", option->name,
                                       option->value);
        value = *(*next)++;
    }
    if (value && option->choices && choice_index(option, value) < 0)
        return reject_choice(invocation, option, value);
    VEC_PUSH(&invocation->given, (struct given_option){option, value ? value : ""});
    return 0;
}

static int take_name(struct invocation *invocation, const char *word, char ***next)
{
    const struct command_option *option = option_named(invocation->command, word + 2);
    const char *equals = strchr(word, '=');

    return option ? take_value(invocation, option, equals ? equals + 1 : NULL, next)
                  : reject_option(invocation, word);
}

/* Letters may be joined, as in -qo FILE. But -output is a slip, and not a file named "utput". */
static int take_letters(struct invocation *invocation, const char *word, char ***next)
{
    if (option_named(invocation->command, word + 1))
        return reject_option(invocation, word);
    for (const char *letter = word + 1; *letter; letter++) {
        const struct command_option *option = option_lettered(invocation->command, *letter);
        const char *rest = letter + 1;

        if (!option)
            return reject_option(invocation, word);
        if (option->value || *rest == '=')
            return take_value(invocation, option, *rest ? rest + (*rest == '=') : NULL, next);
        VEC_PUSH(&invocation->given, (struct given_option){option, ""});
    }
    return 0;
}

int invocation_parse(struct invocation *invocation, const struct command *command, int argc,
                     char **argv)
{
    bool options_ended = command->parses_itself;
    int status = 0;

    *invocation = (struct invocation){.command = command,
                                      .operands = alloc_array((size_t)argc + 1, sizeof(char *))};
    while (*argv && status == 0) {
        char *word = *argv++;

        if (options_ended || word[0] != '-' || !word[1]) {
            invocation->operands[invocation->operand_count++] = word;
            options_ended |= command->wraps_program;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            status = (word[1] == '-' ? take_name : take_letters)(invocation, word, &argv);
        }
    }
    return status;
}

void invocation_free(struct invocation *invocation)
{
    free(invocation->operands);
    VEC_FREE(&invocation->given);
}

const char *option_value_at(const struct invocation *invocation, const char *name, int index)
{
    VEC_EACH(given, &invocation->given)
        if (strcmp(given->option->name, name) == 0 && index-- == 0)
            return given->value;
    return NULL;
}

const char *option_value(const struct invocation *invocation, const char *name)
{
    const char *value = NULL;

    VEC_EACH(given, &invocation->given)
        if (strcmp(given->option->name, name) == 0)
            value = given->value;
    return value;
}

int option_choice(const struct invocation *invocation, const char *name, int absent)
{
    const struct command_option *option = option_named(invocation->command, name);
    const char *value = option_value(invocation, name);

    return option && value ? choice_index(option, value) : absent;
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

bool parse_duration(const char *text, size_t length, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"m", 60e9}, {"h", 3600e9}};
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double value = strtod(text, &end);

    for (size_t i = 0; digits && end == text + digits && i < COUNT_OF(units); i++) {
        if (digits + strlen(units[i].name) == length &&
            strncmp(end, units[i].name, length - digits) == 0 && value * units[i].ns < 9e18) {
            *ns = (uint64_t)llround(value * units[i].ns);
            return true;
        }
    }
    return false;
}
