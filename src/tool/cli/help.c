#include "tool/cli/help.h"

#include "common/base/alloc.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/render/words.h"

#include <ctype.h>
#include <string.h>

enum { WIDTH = 80, MEANING_COLUMN = 24 };

static void describe_usage(const struct command *command, const struct help_layout *layout,
                           FILE *out)
{
    char *forms = alloc_string(command->operands ? command->operands : "");

    for (char *rest = forms, *operands; (operands = strsep(&rest, "\n"));) {
        char *form =
            alloc_format("sonde %s%s%s%s", command->name, command->options ? " [OPTIONS]" : "",
                         *operands ? " " : "", operands);
        layout->usage(out, form, operands == forms);
        free(form);
    }
    free(forms);
}

static void describe_option(const struct command_option *option, const struct help_layout *layout,
                            FILE *out)
{
    char *text = option->letter ? alloc_format("-%c, ", option->letter) : alloc_string("    ");
    char *meaning = alloc_string(option->help);

    words_append(&text, "--%s", option->name);
    if (option->value)
        words_append(&text, " %s", option->value);
    if (option->choices && !option->meanings) {
        char *list = choices_in_words(option->choices);
        words_append(&meaning, ": %s", list);
        free(list);
    }
    if (option->usual)
        words_append(&meaning, " (default: %s)", option->usual);
    layout->term(out, &(struct term){text, meaning});
    free(meaning);
    free(text);
}

static void describe_choices(const struct command_option *option, const struct help_layout *layout,
                             FILE *out)
{
    char *title = alloc_format("Values of --%s", option->name);

    layout->heading(out, title);
    for (int i = 0; option->choices[i]; i++)
        layout->term(out, &(struct term){option->choices[i], option->meanings[i]});
    free(title);
}

void help_describe(const struct command *command, const struct help_layout *layout, FILE *out)
{
    char *summary =
        alloc_format("%c%s.", toupper((unsigned char)*command->summary), command->summary + 1);
    char *prose = alloc_string(command->details);

    describe_usage(command, layout, out);
    layout->summary(out, summary);
    for (char *rest = prose, *paragraph; (paragraph = strsep(&rest, "\n"));)
        layout->paragraph(out, paragraph);
    free(prose);
    free(summary);
    layout->heading(out, "Options");
    OPTION_EACH(option, command)
        describe_option(option, layout, out);
    OPTION_EACH(option, command)
        if (option->meanings)
            describe_choices(option, layout, out);
    if (command->terms)
        layout->heading(out, command->terms_title);
    for (const struct term *term = command->terms; term && term->text; term++)
        layout->term(out, term);
    layout->heading(out, "Examples");
    for (const struct term *example = command->examples; example->text; example++)
        layout->example(out, example);
}

/* The cursor is at `column`, and the text starts at `indent`. */
static void print_wrapped(FILE *out, int column, int indent, const char *text)
{
    for (; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");

        if (column > indent && column + 1 + length > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column > indent ? 1 : indent - column, "", length, text);
        text += length;
    }
    fputc('\n', out);
}

static void print_usage(FILE *out, const char *form, bool is_first)
{
    fprintf(out, "%-6s %s\n", is_first ? "Usage:" : "", form);
}

static void print_heading(FILE *out, const char *title)
{
    fprintf(out, "\n%s:\n", title);
}

static void print_paragraph(FILE *out, const char *text)
{
    fputc('\n', out);
    print_wrapped(out, 0, 0, text);
}

static void print_term(FILE *out, const struct term *term)
{
    int column = fprintf(out, "  %s", term->text);

    if (column > MEANING_COLUMN - 2) {
        fputc('\n', out);
        column = 0;
    }
    print_wrapped(out, column, MEANING_COLUMN, term->meaning);
}

static void print_example(FILE *out, const struct term *example)
{
    fprintf(out, "  # %s\n  %s\n", example->meaning, example->text);
}

void help_print(const struct command *command, FILE *out)
{
    static const struct help_layout layout = {print_usage,     print_heading, print_paragraph,
                                              print_paragraph, print_term,    print_example};

    help_describe(command, &layout, out);
}

void help_print_overview(FILE *out)
{
    print_usage(out, "sonde COMMAND [OPTIONS]", true);
    print_paragraph(out, "Say where a program's time went. Start with 'sonde record -- ./program "
                         "ARGUMENTS'.");
#define HEADING(title) print_heading(out, title);
#define COMMAND(id) print_term(out, &(struct term){command_##id.name, command_##id.summary});
#include "tool/cli/commands.def"
    print_paragraph(out, "'sonde help COMMAND' describes a command, with examples. 'man sonde' has "
                         "them all, and 'sonde --version' gives the version.");
}
