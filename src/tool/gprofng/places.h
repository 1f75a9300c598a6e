/* Functions, lines and instructions: their names, and their rows, which experiments share. */
#ifndef SONDE_GPROFNG_PLACES_H
#define SONDE_GPROFNG_PLACES_H

#include "tool/gprofng/sheet.h"

/* These names live in the sheet. */
const char *function_label(struct sheet *sheet, const struct loaded *loaded, uint32_t function);
/* Such as: leaf + 0x00000025, line 6 in "a.c" */
const char *address_label(struct sheet *sheet, const struct loaded *loaded, uint32_t location,
                          uint64_t address);

/* The same in two builds of a program, even under two names. */
uint32_t function_row(struct sheet *sheet, const struct loaded *loaded, uint32_t function);
/* Adds the rows of the functions that the user means by `name`, each once. */
int function_rows_named(struct display *display, struct sheet *sheet, const char *name,
                        struct row_order *named);
/* The same only in one build. */
uint32_t instruction_row(struct sheet *sheet, const struct loaded *loaded, uint32_t object,
                         uint64_t address);

/* Each adds all experiments to an empty sheet. */
void sheet_add_functions(struct sheet *sheet);
void sheet_add_lines(struct sheet *sheet);
void sheet_add_instructions(struct sheet *sheet);

#endif
