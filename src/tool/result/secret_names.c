#include "tool/result/secret_names.h"

#include <ctype.h>
#include <string.h>

enum { MOST_PARTS = 16, LONGEST_PART = 47 };

/* A name's runs of letters, in lower case: authToken and AUTH_TOKEN2 are both "auth", "token". */
struct parts {
    char of[MOST_PARTS][LONGEST_PART + 1];
    int count;
    bool has_lower_case;
};

/* These also end a part, as in PGPASSWORD. */
#define SURE_ENDINGS "password passwd passphrase passcode secret apikey accesskey secretkey"
#define SURE_WORDS "requirepass masterauth sshpass storepass keypass dbpass passin passout"
/* These count only at a name's end: SSH_AUTH_SOCK and --pass-through are no secrets. */
#define LAST_WORDS "pass pwd pw auth authorization bearer cookie credential credentials secrets"
#define QUERY_WORDS "key sig signature"
#define KINDS_OF_KEY \
    "api access private auth license licence encryption signing session master account client app"
/* A name that ends so says something about a secret, and does not hold it. */
#define ATTRIBUTES                                                                                \
    "file path dir directory folder stdin fd env var prompt command cmd helper url uri endpoint " \
    "name id type kind mode method format policy length len size count limit budget timeout ttl " \
    "expiry lifetime store provider encryption authentication algorithm required enabled list "   \
    "separator delimiter"
#define SWITCHES                                                                               \
    "no ask prompt use skip with without enable disable show read one two single multi first " \
    "second"

static struct parts parts_of(const char *name, size_t length)
{
    struct parts parts = {0};
    size_t filled = 0;

    for (size_t i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)name[i], before = i ? (unsigned char)name[i - 1] : 0;

        if (!isalpha(letter))
            continue;
        if (!isalpha(before) || (isupper(letter) && islower(before))) {
            parts.count += parts.count < MOST_PARTS;
            filled = 0;
        }
        if (filled < LONGEST_PART)
            parts.of[parts.count - 1][filled++] = (char)tolower(letter);
        parts.of[parts.count - 1][filled] = '\0';
        parts.has_lower_case |= islower(letter) != 0;
    }
    return parts;
}

static bool matches(const char *part, const char *list, bool as_ending)
{
    size_t size = strlen(part);

    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if ((as_ending ? size >= length : size == length) &&
            memcmp(part + size - length, list, length) == 0)
            return true;
    }
    return false;
}

static bool is_among(const char *part, const char *list)
{
    return matches(part, list, false);
}

static enum secrecy secrecy_of_part(const struct parts *parts, int index)
{
    const char *part = parts->of[index];
    bool is_last = index == parts->count - 1;

    if (matches(part, SURE_ENDINGS, true) || is_among(part, SURE_WORDS))
        return SECRECY_SURE;
    if (matches(part, "token", true) || (is_last && is_among(part, LAST_WORDS)))
        return SECRECY_LIKELY;
    /* STRIPE_KEY and --api-key are secrets; sort's --key and --sort-key are not. */
    if (index > 0 && strcmp(part, "key") == 0 &&
        (is_among(parts->of[index - 1], KINDS_OF_KEY) || (is_last && !parts->has_lower_case)))
        return SECRECY_LIKELY;
    return SECRECY_NONE;
}

enum secrecy secrecy_of_name(const char *name, size_t length)
{
    struct parts parts = parts_of(name, length);
    enum secrecy most = SECRECY_NONE;

    /* Vault's secret ID is itself the credential. */
    if (parts.count > 1 && strcmp(parts.of[parts.count - 2], "secret") == 0 &&
        strcmp(parts.of[parts.count - 1], "id") == 0)
        return SECRECY_LIKELY;
    if (!parts.count || is_among(parts.of[parts.count - 1], ATTRIBUTES) ||
        (length == strlen("PWD") && memcmp(name, "PWD", length) == 0))
        return SECRECY_NONE;
    for (int i = 0; i < parts.count; i++) {
        enum secrecy secrecy = secrecy_of_part(&parts, i);

        most = secrecy > most ? secrecy : most;
    }
    return most;
}

enum secrecy secrecy_of_query_name(const char *name, size_t length)
{
    struct parts parts = parts_of(name, length);

    return parts.count && is_among(parts.of[parts.count - 1], QUERY_WORDS) &&
                   !is_among(parts.of[0], "sort order")
               ? SECRECY_LIKELY
               : secrecy_of_name(name, length);
}

bool name_is_for_login(const char *name, size_t length)
{
    struct parts parts = parts_of(name, length);
    const char *last = parts.count ? parts.of[parts.count - 1] : "";

    return is_among(last, "proxy userpwd") ||
           (parts.count > 1 && strcmp(last, "user") == 0 &&
            is_among(parts.of[parts.count - 2], "proxy http ftp auth"));
}

bool name_is_switch(const char *name, size_t length)
{
    struct parts parts = parts_of(name, length);

    return parts.count > 1 && is_among(parts.of[0], SWITCHES);
}
