/* Splits one group of a Fortran namelist file into names and values. */
#ifndef SONDE_GPTL_FORTRAN_NAMELIST_SYNTAX_H
#define SONDE_GPTL_FORTRAN_NAMELIST_SYNTAX_H

#include <stdbool.h>

enum { TOKEN_MOST = 255 };

enum token_kind {
    TOKEN_NAME, /* with its "=" and any subscript taken off */
    TOKEN_VALUE,
    TOKEN_GROUP_END,
    TOKEN_FAULT,
};

struct namelist {
    const char *next; /* in the file's text, which ends with a NUL */
    int line;
    char token[TOKEN_MOST + 1]; /* the latest name or value; of a fault, its cause */
};

/* Goes to the start of the group, whatever its letter case. False if there is none. */
bool namelist_open(struct namelist *namelist, const char *text, const char *group);
enum token_kind namelist_next(struct namelist *namelist);

#endif
