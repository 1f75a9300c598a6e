/* Run by the build: writes sonde.1, and sonde-COMMAND.1 for each command, from the commands'
 * tables. The frame is the rest of sonde.1, with a line where the commands go. */
#include "common/base/alloc.h"
#include "tool/cli/commands.h"
#include "tool/cli/help.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#define COMMANDS_MARK "@COMMANDS@\n"

/* Dashes and quotes stay ASCII, so that what is copied from the page works in a shell. */
static void write_text(FILE *out, const char *text)
{
    fputs(*text == '.' ? "\\&" : "", out);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                             : *text == '~'  ? "\\(ti"
                                             : NULL;
        if (escape)
            fputs(escape, out);
        else
            fputc(*text, out);
    }
}

static void write_line(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    write_text(out, text);
    fprintf(out, "%s\n", after);
}

static void write_capitals(FILE *out, const char *before, const char *text, const char *after)
{
    char *capitals = alloc_string(text);

    /* An option's name keeps its case. */
    for (char *letter = capitals; *letter && strncmp(letter, "--", 2) != 0; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    write_line(out, before, capitals, after);
    free(capitals);
}

static void write_usage(FILE *out, const char *form, bool is_first)
{
    write_line(out, is_first ? "\\fB" : ".br\n\\fB", form, "\\fR");
}

static void write_section(FILE *out, const char *title)
{
    write_capitals(out, ".SH ", title, "");
}

static void write_subheading(FILE *out, const char *title)
{
    write_line(out, ".PP\n\\fI", title, ":\\fR");
}

static void write_paragraph(FILE *out, const char *text)
{
    write_line(out, ".PP\n", text, "");
}

static void write_description(FILE *out, const char *text)
{
    write_line(out, ".SH DESCRIPTION\n", text, "");
}

static void write_term(FILE *out, const struct term *term)
{
    write_line(out, ".TP\n\\fB", term->text + strspn(term->text, " "), "\\fR");
    write_line(out, "", term->meaning, "");
}

static void write_example(FILE *out, const struct term *example)
{
    write_line(out, ".IP \"\" 2\n.EX\n# ", example->meaning, "");
    write_line(out, "\\fB", example->text, "\\fR\n.EE");
}

static FILE *open_page(const char *folder, const char *name)
{
    char *path = alloc_format("%s/%s.1", folder, name);
    FILE *out = fopen(path, "we");

    if (!out)
        err(STATUS_FAILED, "cannot write %s", path);
    free(path);
    write_capitals(out, ".TH ", name, " 1 \"\" \"sonde " SONDE_VERSION "\" \"sonde manual\"");
    fputs(".nr HY 0\n.nh\n.ad l\n", out);
    return out;
}

static void close_page(FILE *out)
{
    if (ferror(out) || fclose(out) != 0)
        err(STATUS_FAILED, "cannot write a page");
}

static void write_command_page(const char *folder, const struct command *command)
{
    static const struct help_layout layout = {write_usage,     write_section, write_description,
                                              write_paragraph, write_term,    write_example};
    char *name = alloc_format("sonde-%s", command->name);
    FILE *out = open_page(folder, name);

    write_line(out, ".SH NAME\n", name, "");
    write_line(out, "\\- ", command->summary, "\n.SH SYNOPSIS");
    help_describe(command, &layout, out);
    fputs(".SH SEE ALSO\n.BR sonde (1),\nfor the environment, files and exit statuses.\n", out);
    close_page(out);
    free(name);
}

static void write_commands(FILE *out)
{
    static const struct help_layout layout = {write_usage,     write_subheading, write_paragraph,
                                              write_paragraph, write_term,       write_example};

    for (const struct command *const *command = commands; *command; command++) {
        write_line(out, ".SS ", (*command)->name, "");
        help_describe(*command, &layout, out);
    }
}

static void write_main_page(const char *folder, const char *frame_path)
{
    FILE *frame = fopen(frame_path, "re");
    char *line = NULL;
    size_t capacity = 0;

    if (!frame)
        err(STATUS_FAILED, "cannot read %s", frame_path);
    FILE *out = open_page(folder, "sonde");
    while (getline(&line, &capacity, frame) > 0) {
        if (strcmp(line, COMMANDS_MARK) == 0)
            write_commands(out);
        else
            fputs(line, out);
    }
    free(line);
    fclose(frame);
    close_page(out);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(STATUS_USAGE, "usage: sonde_manual_writer FRAME FOLDER");
    for (const struct command *const *command = commands; *command; command++)
        write_command_page(argv[2], *command);
    write_main_page(argv[2], argv[1]);
    return 0;
}
