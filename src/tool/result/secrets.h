/* Masks what looks like a secret in a command, before sonde stores or prints it. */
#ifndef SONDE_RESULT_SECRETS_H
#define SONDE_RESULT_SECRETS_H

#include "common/base/arena.h"
#include "common/base/vec.h"

#define SECRET_MASK "***"

/* The values that are known to be secret, and are masked wherever they appear. */
struct secrets {
    VEC(const char *) values;
    struct arena text; /* also holds all that the functions below return */
};

/* Knows the values of this process's secret-looking variables. */
struct secrets secrets_of_environment(void);
void secrets_free(struct secrets *secrets);

/* These mask the values of secret-looking options, NAME=value words and headers, and passwords in
 * URLs, also inside the strings that a shell is given. What they mask is known from then on. */

/* A program and its arguments. Both lists end with NULL. */
char **secrets_mask_words(struct secrets *secrets, const char *const *words);
/* A line for a shell, or any other text. */
char *secrets_mask_line(struct secrets *secrets, const char *line);

#endif
