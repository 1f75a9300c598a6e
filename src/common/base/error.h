/* A failure on its way to the user. Functions that take one return 0, or -1 with it set. */
#ifndef SONDE_BASE_ERROR_H
#define SONDE_BASE_ERROR_H

struct error {
    char message[2048]; /* names the cause and, where there is one, the remedy */
};

/* Returns -1. */
int error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
