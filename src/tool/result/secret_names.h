/* Judges by its name whether an option, a variable or a header carries a secret. */
#ifndef SONDE_RESULT_SECRET_NAMES_H
#define SONDE_RESULT_SECRET_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum secrecy {
    SECRECY_NONE,
    SECRECY_LIKELY, /* as "token" and "pass", which also name counts and files */
    SECRECY_SURE,   /* as "password" */
};

/* Takes DB_PASSWORD, --api-key, authToken and -Dspring.datasource.password alike. */
enum secrecy secrecy_of_name(const char *name, size_t length);

/* The same in a URL's query, where "key" alone is a secret too. */
enum secrecy secrecy_of_query_name(const char *name, size_t length);

/* Whether the value may be USER:PASSWORD, as that of --proxy-user or https_proxy. */
bool name_is_for_login(const char *name, size_t length);

/* Whether an option such as --no-password or --two-pass takes no value. */
bool name_is_switch(const char *name, size_t length);

#endif
