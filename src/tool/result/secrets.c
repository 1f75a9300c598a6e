#include "tool/result/secrets.h"

#include "common/base/alloc.h"
#include "tool/result/secret_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum {
    SHORTEST_KNOWN = 4,      /* a shorter value would be found in any command */
    SHORTEST_EMBEDDED = 8,   /* a shorter one is not looked for inside other words */
    SHORTEST_URL_TOKEN = 20, /* a user's name of this length, with no password, is a token */
    LONGEST_COUNT = 6,
    MOST_KNOWN = 256,
    MOST_NESTED_SHELLS = 6,
};

#define SHELL_BREAKS " \t\n;&|()<>"
#define QUOTES "'\""

enum password_form {
    FORM_NEXT,   /* -p PASSWORD */
    FORM_JOINED, /* -pPASSWORD; alone, the option asks for it */
    FORM_PAIR,   /* -u USER:PASSWORD, or --user, or -U for a proxy */
};

/* The programs whose option for a password does not say so. */
static const struct short_option {
    const char *programs; /* a pattern */
    const char *option;
    enum password_form form;
} short_options[] = {
    {"@(mysql|mariadb)?(?(-)@(dump|admin|import|slap|show|check|sh))", "-p", FORM_JOINED},
    {"@(7z|7za|7zz|rar|unrar)", "-p", FORM_JOINED},
    {"@(sshpass|login|mongo?(sh|dump|restore|import|export))", "-p", FORM_NEXT},
    {"@(redis|valkey)-@(cli|benchmark)", "-a", FORM_NEXT},
    {"ldap@(search|add|modify|delete|whoami)", "-w", FORM_NEXT},
    {"@(zip|unzip|sqlcmd|ipmitool)", "-P", FORM_NEXT},
    {"curl", "-u", FORM_PAIR},
};

struct span {
    const char *start, *end;
};

struct spans {
    VEC(struct span) list;
};

/* Words lie in one text, each ending with a NUL. */
struct masking {
    struct secrets *secrets;
    const char *text;
    bool *is_hidden; /* for each byte of it */
    int shells;      /* around the words that are being read */
};

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static const char *find_any(const char *next, const char *end, const char *set)
{
    while (next < end && !is_one_of(*next, set))
        next++;
    return next;
}

static bool starts_with(struct span span, const char *prefix)
{
    return length_of(span) >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static bool equals(struct span span, const char *word)
{
    return length_of(span) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

/* The quote that closes the one at `next`, or `end`. */
static const char *closing_quote(const char *next, const char *end)
{
    char quote = *next++;

    for (; next < end && *next != quote; next++)
        next += quote == '"' && *next == '\\' && next + 1 < end;
    return next;
}

static struct span unquoted(struct span span)
{
    if (length_of(span) >= 2 && is_one_of(*span.start, QUOTES) &&
        closing_quote(span.start, span.end) == span.end - 1)
        return (struct span){span.start + 1, span.end - 1};
    return span;
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || is_one_of(character, "_-.");
}

/* As "$PASSWORD" is to a shell. */
static bool is_reference(struct span value)
{
    if (starts_with(value, "\""))
        value = unquoted(value);
    if (equals(value, "$") || starts_with(value, "$(") || starts_with(value, "`"))
        return true;
    if (!starts_with(value, "$"))
        return false;
    for (const char *next = value.start + 1; next < value.end; next++)
        if (!isalnum((unsigned char)*next) && !is_one_of(*next, "_{}"))
            return false;
    return true;
}

static bool is_number(struct span value)
{
    for (const char *next = value.start; next < value.end; next++)
        if (!isdigit((unsigned char)*next))
            return false;
    return true;
}

static bool is_secret(struct span value, enum secrecy secrecy)
{
    static const char *const answers[] = {"true", "false", "yes", "no", "on", "off", "none"};

    if (secrecy == SECRECY_NONE || !length_of(value))
        return false;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (equals(value, answers[i]))
            return false;
    if (secrecy == SECRECY_SURE)
        return true;
    char *path = alloc_format("%.*s", (int)length_of(value), value.start);
    bool is_file = access(path, F_OK) == 0;

    free(path);
    return !is_file && !(is_number(value) && length_of(value) <= LONGEST_COUNT);
}

static void learn(struct secrets *secrets, struct span value)
{
    if (length_of(value) < SHORTEST_KNOWN || secrets->values.count >= MOST_KNOWN)
        return;
    VEC_EACH(known, &secrets->values)
        if (strlen(*known) == length_of(value) && starts_with(value, *known))
            return;
    VEC_PUSH(&secrets->values, arena_copy(&secrets->text, value.start, length_of(value)));
}

static void hide(struct masking *masking, struct span span)
{
    memset(masking->is_hidden + (span.start - masking->text), true, length_of(span));
}

static void hide_value(struct masking *masking, struct span value, enum secrecy secrecy)
{
    if (masking->shells && is_reference(value))
        return;
    value = unquoted(value);
    if (!is_secret(value, secrecy))
        return;
    hide(masking, value);
    learn(masking->secrets, value);
}

/* user:password */
static void hide_after_colon(struct masking *masking, struct span pair)
{
    const char *colon = find_any(pair.start, pair.end, ":");

    if (colon < pair.end)
        hide_value(masking, (struct span){colon + 1, pair.end}, SECRECY_SURE);
}

/* `next` follows a "://". People leave slashes and at signs in passwords unescaped. */
static void scan_authority(struct masking *masking, const char *next, const char *end)
{
    end = find_any(next, end, " \t\n");
    const char *slash = find_any(next, end, "/"), *colon = find_any(next, slash, ":");
    const char *at = memrchr(next, '@', (size_t)(slash - next));

    if (!at && colon < slash && *next != '[' && !is_number((struct span){colon + 1, slash}))
        at = memchr(slash, '@', (size_t)(end - slash));
    if (at && colon < at)
        hide_after_colon(masking, (struct span){next, at});
    else if (at && at - next >= SHORTEST_URL_TOKEN)
        hide_value(masking, (struct span){next, at}, SECRECY_SURE);
}

/* A proxy's value is an address, whose colon may be the port's. */
static void scan_login(struct masking *masking, struct span name, struct span value)
{
    if (!name_is_for_login(name.start, length_of(name)) ||
        memmem(value.start, length_of(value), "://", strlen("://")))
        return;
    value = masking->shells ? unquoted(value) : value;
    if (tolower((unsigned char)name.end[-1]) == 'y')
        scan_authority(masking, value.start, value.end);
    else
        hide_after_colon(masking, value);
}

/* Go's address of a database: user:password@tcp(host)/name, or user:password@/name. */
static void scan_data_source(struct masking *masking, struct span word, const char *at)
{
    static const char *const networks[] = {"@tcp(", "@tcp4(", "@tcp6(", "@unix(", "@(", "@/"};
    struct span pair = {at, at};

    for (size_t i = 0; i < COUNT_OF(networks); i++)
        if (starts_with((struct span){at, word.end}, networks[i]))
            while (pair.start > word.start && !is_one_of(pair.start[-1], " \t\n" QUOTES))
                pair.start--;
    const char *colon = find_any(pair.start, at, ":");

    if (colon < at && colon[1] != '/')
        hide_after_colon(masking, pair);
}

static struct span name_before(const char *start, const char *end)
{
    struct span name = {end, end};

    while (name.start > start && is_name_character(name.start[-1]))
        name.start--;
    return name;
}

/* A value in a list, such as a URL's query or a connection string, ends where the next name starts.
 * In a word with blanks, one that is not at its start is left to the reading as a shell line. */
static void scan_assignment(struct masking *masking, struct span word, const char *sign)
{
    struct span name = name_before(word.start, sign), value = {sign + 1, word.end};
    char before = (char)(name.start > word.start ? name.start[-1] : '\0');

    if (starts_with(value, "=") || find_any(word.start, name.start, " \t\n" QUOTES) < name.start)
        return;
    if (is_one_of(before, "?&;,"))
        value.end = find_any(value.start, word.end, before == '?' ? "&" : (char[]){before, '\0'});
    scan_login(masking, name, value);
    hide_value(masking, value,
               (is_one_of(before, "?&") ? secrecy_of_query_name
                                        : secrecy_of_name)(name.start, length_of(name)));
}

/* A header, as in "Authorization: Bearer X"; a member of a JSON object; or OpenSSL's pass:X. */
static void scan_colon(struct masking *masking, struct span word, const char *colon)
{
    bool is_member = colon > word.start && is_one_of(colon[-1], QUOTES);
    struct span name = name_before(word.start, colon - is_member), value = {colon + 1, word.end};

    while (value.start < value.end && *value.start == ' ')
        value.start++;
    if (value.start == value.end || is_one_of(*value.start, ":/"))
        return;
    if (is_member && is_one_of(*value.start, QUOTES))
        value = (struct span){value.start + 1, closing_quote(value.start, value.end)};
    else if (is_member || (name.start > word.start && name.start[-1] != '='))
        return;
    const char *blank = find_any(value.start, value.end, " ");
    if (masking->shells && blank < value.end && is_reference((struct span){blank + 1, value.end}))
        return;
    hide_value(masking, value, secrecy_of_name(name.start, length_of(name)));
}

static void scan_word(struct masking *masking, struct span word)
{
    for (const char *next = word.start; (next = find_any(next, word.end, "=:@")) < word.end; next++)
        if (*next == '=')
            scan_assignment(masking, word, next);
        else if (*next == '@')
            scan_data_source(masking, word, next);
        else if (starts_with((struct span){next, word.end}, "://"))
            scan_authority(masking, next + strlen("://"), word.end);
        else
            scan_colon(masking, word, next);
}

static const struct short_option *short_option_of(struct span word)
{
    struct span name = name_before(word.start, word.end);
    char program[32] = "";

    if (length_of(name) < sizeof program)
        memcpy(program, name.start, length_of(name));
    for (size_t i = 0; i < COUNT_OF(short_options); i++)
        if (fnmatch(short_options[i].programs, program, FNM_EXTMATCH) == 0)
            return &short_options[i];
    return NULL;
}

/* Returns whether this was the option. `next` is the word after it, or an empty one. */
static bool scan_short_option(struct masking *masking, struct span option, struct span next,
                              const struct short_option *special)
{
    bool is_pair = special->form == FORM_PAIR;
    const char *name = is_pair && equals(option, "--user")    ? "--user"
                       : is_pair && starts_with(option, "-U") ? "-U"
                                                              : special->option;

    if (!starts_with(option, name))
        return false;
    struct span joined = {option.start + strlen(name), option.end};
    struct span value = length_of(joined) || special->form == FORM_JOINED ? joined : next;

    if (is_pair)
        hide_after_colon(masking, masking->shells ? unquoted(value) : value);
    else
        hide_value(masking, value, SECRECY_SURE);
    return true;
}

/* --password NEXT. What looks like another option is taken for a value only if it must be one. */
static void scan_option(struct masking *masking, struct span option, struct span next)
{
    struct span name = name_before(option.start, option.end);

    if (name.start > option.start || starts_with(next, "--") ||
        name_is_switch(name.start, length_of(name)))
        return;
    scan_login(masking, name, next);
    enum secrecy secrecy = secrecy_of_name(name.start, length_of(name));
    if (!starts_with(next, "-") || (secrecy == SECRECY_SURE && length_of(next) > 2))
        hide_value(masking, next, secrecy);
}

static void scan_line(struct masking *masking, struct span line);

static void scan_quoted_parts(struct masking *masking, struct span word)
{
    for (const char *next = word.start; (next = find_any(next, word.end, QUOTES)) < word.end;) {
        const char *end = closing_quote(next, word.end);

        scan_line(masking, (struct span){next + 1, end});
        next = end + (end < word.end);
    }
}

/* As the -c of sh -c, bash -lc and su --command. */
static bool announces_script(struct span word)
{
    return equals(word, "--command") ||
           (starts_with(word, "-") && !starts_with(word, "--") && word.end[-1] == 'c');
}

static void scan_words(struct masking *masking, const struct spans *words)
{
    const struct short_option *special = NULL;

    for (size_t i = 0; i < words->list.count; i++) {
        struct span given = words->list.items[i], word = masking->shells ? unquoted(given) : given;
        bool is_bare = masking->shells && word.start == given.start;
        bool is_line = !is_bare && find_any(word.start, word.end, SHELL_BREAKS) < word.end;
        struct span next = i + 1 < words->list.count ? words->list.items[i + 1]
                                                     : (struct span){given.end, given.end};

        if (!is_line || i == 0 || !announces_script(words->list.items[i - 1]))
            scan_word(masking, word);
        if (special && scan_short_option(masking, word, next, special))
            special = special->form == FORM_PAIR ? special : NULL;
        else if (starts_with(word, "-"))
            scan_option(masking, word, next);
        else if (!special && !(i > 0 && equals(words->list.items[i - 1], "-o")))
            special = short_option_of(word);
        if (is_line)
            scan_line(masking, word);
        else
            scan_quoted_parts(masking, word);
    }
}

static bool continues_line(const char *next, const char *end)
{
    return starts_with((struct span){next, end}, "\\\n");
}

static const char *end_of_word(const char *next, const char *end)
{
    for (const char *start = next; next < end && !is_one_of(*next, SHELL_BREAKS);
         next += next < end)
        if (continues_line(next, end) &&
            (next == start || (next + 2 < end && is_one_of(next[2], " \t"))))
            break;
        else if (is_one_of(*next, QUOTES))
            next = closing_quote(next, end);
        else
            next += *next == '\\';
    return next;
}

static void scan_line(struct masking *masking, struct span line)
{
    struct spans command = {0};

    if (masking->shells == MOST_NESTED_SHELLS)
        return;
    masking->shells++;
    for (const char *next = line.start; next <= line.end; next++) {
        struct span word = {next, end_of_word(next, line.end)};

        if (length_of(word))
            VEC_PUSH(&command.list, word);
        next = word.end;
        if (continues_line(next, line.end)) {
            next++;
        } else if (next == line.end || !is_one_of(*next, " \t")) {
            scan_words(masking, &command);
            command.list.count = 0;
        }
    }
    masking->shells--;
    VEC_FREE(&command.list);
}

static void hide_known(struct masking *masking, struct span word)
{
    VEC_EACH(known, &masking->secrets->values) {
        size_t length = strlen(*known);

        for (const char *next = word.start;
             (next = memmem(next, (size_t)(word.end - next), *known, length)); next++)
            if (length >= SHORTEST_EMBEDDED ||
                !((next > word.start && isalnum((unsigned char)next[-1])) ||
                  isalnum((unsigned char)next[length])))
                hide(masking, (struct span){next, next + length});
    }
}

static char *masked_copy(const struct masking *masking, struct span word)
{
    const bool *is_hidden = masking->is_hidden + (word.start - masking->text);
    char *copy = alloc_array(length_of(word) + 1, strlen(SECRET_MASK)), *out = copy;

    for (size_t i = 0; i < length_of(word); i++)
        if (!is_hidden[i])
            *out++ = word.start[i];
        else if (i == 0 || !is_hidden[i - 1])
            out = stpcpy(out, SECRET_MASK);
    out = arena_string(&masking->secrets->text, copy);
    free(copy);
    return out;
}

char **secrets_mask_words(struct secrets *secrets, const char *const *words)
{
    struct spans spans = {0};
    size_t size = 0, count = 0;

    for (; words[count]; count++)
        size += strlen(words[count]) + 1;
    char *text = alloc_array(size, 1), *end = text;
    char **masked = arena_alloc(&secrets->text, (count + 1) * sizeof *masked);
    struct masking masking = {secrets, text, alloc_array(size, sizeof(bool)), 0};

    for (size_t i = 0; i < count; i++, end++) {
        const char *start = end;

        end = stpcpy(end, words[i]);
        VEC_PUSH(&spans.list, (struct span){start, end});
    }
    scan_words(&masking, &spans);
    for (size_t i = 0; i < count; i++) {
        /* The program's name is no secret, even if it is also a password, as "postgres" often is.
         */
        if (i > 0)
            hide_known(&masking, spans.list.items[i]);
        masked[i] = masked_copy(&masking, spans.list.items[i]);
    }
    VEC_FREE(&spans.list);
    free(masking.is_hidden);
    free(text);
    return masked;
}

char *secrets_mask_line(struct secrets *secrets, const char *line)
{
    struct span whole = {line, line + strlen(line)};
    struct masking masking = {secrets, line, alloc_array(length_of(whole), sizeof(bool)), 0};

    scan_line(&masking, whole);
    hide_known(&masking, whole);
    char *masked = masked_copy(&masking, whole);
    free(masking.is_hidden);
    return masked;
}

struct secrets secrets_of_environment(void)
{
    struct secrets secrets = {0};

    for (char **entry = environ; entry && *entry; entry++) {
        const char *sign = strchrnul(*entry, '=');
        struct span value = {sign + (*sign != '\0'), sign + strlen(sign)};

        if (is_secret(value, secrecy_of_name(*entry, (size_t)(sign - *entry))))
            learn(&secrets, value);
    }
    return secrets;
}

void secrets_free(struct secrets *secrets)
{
    VEC_FREE(&secrets->values);
    arena_free(&secrets->text);
}
