/* Run by the build: writes papi.h's constants to each of fpapi.h, f77papi.h and f90papi.h in the
 * current folder. Lines suit both fixed and free source form. */
#include <limits.h>
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>

enum form { PREPROCESSOR, FORTRAN_77, FORTRAN_90, FORMS };

static const struct constant {
    const char *name;
    int value;
} constants[] = {
#define NAME(name) {#name, (int)(name)},
#include "papi_constants.def"
};

static void write_constant(FILE *out, enum form form, const struct constant *constant)
{
    const char *name = constant->name;
    char value[32] = "(-2147483647-1)"; /* Fortran has no literal for it */

    if (constant->value != INT_MIN)
        snprintf(value, sizeof value, constant->value < 0 ? "(%d)" : "%d", constant->value);
    if (form == PREPROCESSOR)
        fprintf(out, "#define %s %s\n", name, value);
    else if (form == FORTRAN_77)
        fprintf(out, "      INTEGER %s\n      PARAMETER (%s=%s)\n", name, name, value);
    else
        fprintf(out, "      INTEGER,PARAMETER::%s=%s\n", name, value);
}

static bool write_header(const char *file, enum form form)
{
    FILE *out = fopen(file, "w");

    if (!out)
        return false;
    fputs(form == PREPROCESSOR ? "/* The constants of PAPI, generated from papi.h. */\n"
                               : "! The constants of PAPI, generated from papi.h.\n",
          out);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        write_constant(out, form, &constants[i]);
    bool has_failed = ferror(out);
    return fclose(out) == 0 && !has_failed;
}

int main(void)
{
    static const char *const files[FORMS] = {"fpapi.h", "f77papi.h", "f90papi.h"};

    for (enum form form = 0; form < FORMS; form++) {
        if (!write_header(files[form], form)) {
            perror(files[form]);
            return 1;
        }
    }
    return 0;
}
