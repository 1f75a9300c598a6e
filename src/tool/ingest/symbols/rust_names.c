#include "tool/ingest/symbols/rust_names.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "common/base/vec.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* References to earlier parts can make a short symbol endless. */
enum { MOST_DEPTH = 200, MOST_STEPS = 20000 };
enum { HASH_DIGITS = 16, LONGEST_ARGUMENTS = 20 };

struct reader {
    const char *start, *at; /* references count from `start` */
    VEC(char) out;
    int depth, steps;
    bool has_failed;
};

struct identifier {
    const char *text;
    size_t length;
};

static void put_bytes(struct reader *r, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        VEC_PUSH(&r->out, bytes[i]);
}

static void put(struct reader *r, const char *text)
{
    put_bytes(r, text, strlen(text));
}

static bool eat(struct reader *r, char tag)
{
    bool is_next = !r->has_failed && *r->at == tag;

    r->at += is_next;
    return is_next;
}

static char take_tag(struct reader *r)
{
    r->has_failed |= !*r->at || ++r->steps > MOST_STEPS || r->depth > MOST_DEPTH;
    return (char)(r->has_failed ? '\0' : *r->at++);
}

/* In base 62, where a lone "_" is 0 and digits stand for one more than they say. */
static uint64_t take_number(struct reader *r)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *first = r->at;
    uint64_t value = 0;

    for (const char *digit; *r->at && (digit = strchr(digits, *r->at)); r->at++)
        value = value * 62 + (uint64_t)(digit - digits);
    value += r->at > first;
    r->has_failed |= !eat(r, '_');
    return value;
}

static uint64_t take_tagged_number(struct reader *r, char tag)
{
    return eat(r, tag) ? take_number(r) + 1 : 0;
}

/* One that is not ASCII stays in Punycode. */
static struct identifier take_identifier(struct reader *r)
{
    size_t length = 0;

    eat(r, 'u');
    r->has_failed |= !isdigit((unsigned char)*r->at);
    if (!eat(r, '0'))
        for (; isdigit((unsigned char)*r->at); r->at++)
            length = length * 10 + (size_t)(*r->at - '0');
    eat(r, '_');
    r->has_failed |= strnlen(r->at, length) < length;
    length = r->has_failed ? 0 : length;
    r->at += length;
    return (struct identifier){r->at - length, length};
}

static void put_identifier(struct reader *r, struct identifier name)
{
    put_bytes(r, name.text, name.length);
}

static void follow_reference(struct reader *r, void (*take)(struct reader *))
{
    size_t own = (size_t)(r->at - r->start) - 1;
    uint64_t offset = take_number(r);
    const char *next = r->at;

    r->has_failed |= offset >= own;
    if (r->has_failed)
        return;
    r->at = r->start + offset;
    take(r);
    r->at = next;
}

/* Up to an E. */
static void take_list(struct reader *r, void (*take)(struct reader *), const char *separator)
{
    for (bool is_first = true; !r->has_failed && !eat(r, 'E'); is_first = false) {
        put(r, is_first ? "" : separator);
        take(r);
    }
}

static void take_type(struct reader *r);
static void take_path(struct reader *r);

static void take_constant(struct reader *r)
{
    char type = take_tag(r), text[32];

    if (type == 'B' || type == 'p') {
        r->depth++;
        type == 'B' ? follow_reference(r, take_constant) : put(r, "_");
        r->depth--;
        return;
    }
    put(r, eat(r, 'n') ? "-" : "");
    uint64_t value = 0;
    for (; isxdigit((unsigned char)*r->at); r->at++)
        value = value << 4 | (uint64_t)(*r->at <= '9' ? *r->at - '0' : *r->at - 'a' + 10);
    snprintf(text, sizeof text, "%" PRIu64, value);
    put(r, type != 'b' ? text : value ? "true" : "false");
    r->has_failed |= !eat(r, '_');
}

static void take_argument(struct reader *r)
{
    if (take_tagged_number(r, 'L'))
        put(r, "'_");
    else
        (eat(r, 'K') ? take_constant : take_type)(r);
}

static void take_nested_path(struct reader *r)
{
    char space = take_tag(r), number[32];

    take_path(r);
    snprintf(number, sizeof number, "#%" PRIu64 "}", take_tagged_number(r, 's'));
    struct identifier name = take_identifier(r);
    if (!isupper((unsigned char)space)) {
        put(r, name.length ? "::" : "");
        put_identifier(r, name);
        return;
    }
    put(r, space == 'C' ? "::{closure" : "::{shim");
    put(r, name.length ? ":" : "");
    put_identifier(r, name);
    put(r, number);
}

/* <Type> or <Type as Trait>. The path of the impl block itself is not shown. */
static void take_qualified_path(struct reader *r, char tag)
{
    size_t shown = r->out.count;

    if (tag != 'Y') {
        take_tagged_number(r, 's');
        take_path(r);
        r->out.count = shown;
    }
    put(r, "<");
    take_type(r);
    if (tag != 'M') {
        put(r, " as ");
        take_path(r);
    }
    put(r, ">");
}

static void take_path(struct reader *r)
{
    char tag = take_tag(r);

    r->depth++;
    if (tag == 'C') {
        take_tagged_number(r, 's');
        put_identifier(r, take_identifier(r));
    } else if (tag == 'N') {
        take_nested_path(r);
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        take_qualified_path(r, tag);
    } else if (tag == 'I') {
        take_path(r);
        put(r, "<");
        take_list(r, take_argument, ", ");
        put(r, ">");
    } else if (tag == 'B') {
        follow_reference(r, take_path);
    } else {
        r->has_failed = true;
    }
    r->depth--;
}

static void take_bound(struct reader *r)
{
    take_path(r);
    while (eat(r, 'p')) {
        bool has_arguments = r->out.count && *VEC_LAST(&r->out) == '>';

        r->out.count -= has_arguments;
        put(r, has_arguments ? ", " : "<");
        put_identifier(r, take_identifier(r));
        put(r, " = ");
        take_type(r);
        put(r, ">");
    }
}

static void take_signature(struct reader *r)
{
    take_tagged_number(r, 'G');
    put(r, eat(r, 'U') ? "unsafe " : "");
    if (eat(r, 'K')) {
        put(r, "extern \"");
        put_identifier(r, eat(r, 'C') ? (struct identifier){"C", 1} : take_identifier(r));
        put(r, "\" ");
    }
    put(r, "fn(");
    take_list(r, take_type, ", ");
    put(r, ")");
    if (eat(r, 'u'))
        return;
    put(r, " -> ");
    take_type(r);
}

static void take_compound_type(struct reader *r, char tag)
{
    if (strchr("RQPO", tag)) {
        put(r, tag == 'R' ? "&" : tag == 'Q' ? "&mut " : tag == 'P' ? "*const " : "*mut ");
        take_tagged_number(r, 'L');
        take_type(r);
    } else if (tag == 'A' || tag == 'S') {
        put(r, "[");
        take_type(r);
        if (tag == 'A') {
            put(r, "; ");
            take_constant(r);
        }
        put(r, "]");
    } else if (tag == 'T') {
        put(r, "(");
        take_list(r, take_type, ", ");
        put(r, ")");
    } else if (tag == 'D') {
        put(r, "dyn ");
        take_tagged_number(r, 'G');
        take_list(r, take_bound, " + ");
        take_tagged_number(r, 'L');
    } else if (tag == 'F') {
        take_signature(r);
    } else if (tag == 'B') {
        follow_reference(r, take_type);
    } else {
        r->at--;
        take_path(r);
    }
}

static void take_type(struct reader *r)
{
    /* By their tags, from a to z. */
    static const char *const basic[26] = {"i8",   "bool",  "char",  "f64", "str", "f32", NULL,
                                          "u8",   "isize", "usize", NULL,  "i32", "u32", "i128",
                                          "u128", "_",     NULL,    NULL,  "i16", "u16", "()",
                                          "...",  NULL,    "i64",   "u64", "!"};
    char tag = take_tag(r);

    r->depth++;
    if (tag >= 'a' && tag <= 'z' && basic[tag - 'a'])
        put(r, basic[tag - 'a']);
    else if (tag)
        take_compound_type(r, tag);
    r->depth--;
}

bool rust_is_v0(const char *symbol)
{
    return strncmp(symbol, "_RN", 3) == 0 || strncmp(symbol, "_RI", 3) == 0;
}

static const char *finish(struct reader *r, struct arena *arena)
{
    const char *text =
        r->has_failed || !r->out.count ? NULL : arena_copy(arena, r->out.items, r->out.count);

    VEC_FREE(&r->out);
    return text;
}

const char *rust_demangle_v0(struct arena *arena, const char *symbol)
{
    if (!rust_is_v0(symbol))
        return NULL;
    struct reader r = {.start = symbol + strlen("_R"), .at = symbol + strlen("_R")};

    take_path(&r);
    return finish(&r, arena);
}

/* Where "::h0123456789abcdef" starts at the end, or NULL. */
static const char *hash_of(const char *name)
{
    const char *last = strrchr(name, ':');

    return last && last > name + 1 && last[1] == 'h' && strlen(last + 2) == HASH_DIGITS &&
                   strspn(last + 2, "0123456789abcdef") == HASH_DIGITS
               ? last - 1
               : NULL;
}

/* After its first dollar sign: "LT$", or a code point as in "u20$". */
static void take_escape(struct reader *r)
{
    static const char *const names[] = {"SP$@", "BP$*", "RF$&", "LT$<",
                                        "GT$>", "LP$(", "RP$)", "C$,"};
    char *end = NULL, bytes[4];

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i]) - 1;

        if (strncmp(r->at, names[i], length) == 0) {
            put(r, names[i] + length);
            r->at += length;
            return;
        }
    }
    unsigned long code = *r->at == 'u' ? strtoul(r->at + 1, &end, 16) : 0;
    r->has_failed |= code < ' ' || code > 0x10ffff || !end || *end != '$';
    if (r->has_failed)
        return;
    put_bytes(r, bytes, plain_encode((uint32_t)code, bytes));
    r->at = end + 1;
}

const char *rust_unescape(struct arena *arena, const char *demangled)
{
    struct reader r = {.start = demangled, .at = demangled, .has_failed = !hash_of(demangled)};

    while (*r.at && !r.has_failed) {
        /* A part cannot start with a dollar sign, so an underscore comes first. */
        r.at += strncmp(r.at, "_$", 2) == 0 && (r.at == demangled || r.at[-1] == ':');
        if (eat(&r, '$')) {
            take_escape(&r);
        } else if (strncmp(r.at, "..", 2) == 0) {
            put(&r, "::");
            r.at += 2;
        } else {
            put_bytes(&r, r.at++, 1);
        }
    }
    return finish(&r, arena);
}

/* The '>' that closes the '<' at `open` or, if that comes first, `word` between the two. */
static const char *end_of_brackets(const char *open, const char *end, const char *word)
{
    int depth = 0;

    for (const char *next = open; next < end; next++) {
        depth += (*next == '<') - (*next == '>' && next[-1] != '-');
        if (depth == 0 || (word && depth == 1 && strncmp(next, word, strlen(word)) == 0))
            return next;
    }
    return end;
}

static void put_shortened(struct reader *r, const char *next, const char *end)
{
    while (next < end) {
        const char *close = *next == '<' ? end_of_brackets(next, end, NULL) : next;
        size_t length = (size_t)(close - next) + (close < end);

        if (length > LONGEST_ARGUMENTS + 2)
            put(r, "<...>");
        else
            put_bytes(r, next, length);
        next += length;
    }
}

/* The type of <Type as Trait>, <impl Type> or <impl Trait for Type>. A reference, a slice or a dyn
 * type keeps the brackets. */
static void put_owner(struct reader *r, const char *open, const char *close)
{
    const char *type = open + 1, *type_end = end_of_brackets(open, close, " as ");
    const char *link = end_of_brackets(open, close, " for ");

    if (strncmp(open, "<impl ", strlen("<impl ")) == 0)
        type = link < close ? link + strlen(" for ") : open + strlen("<impl ");
    const char *word_end = type + strcspn(type, " :<>(");
    bool is_path = isalpha((unsigned char)*type) && *word_end != '(' &&
                   (*word_end != ' ' || word_end == type_end);

    put(r, is_path ? "" : "<");
    put_shortened(r, type, type_end);
    put(r, is_path ? "" : ">");
}

const char *rust_short_name(struct arena *arena, const char *full_name)
{
    const char *next = full_name, *end = hash_of(full_name), *open = strchr(full_name, '<');
    struct reader r = {0};

    end = end ? end : full_name + strlen(full_name);
    if (open && (open == full_name || strncmp(open, "<impl ", strlen("<impl ")) == 0)) {
        next = end_of_brackets(open, end, NULL);
        put_owner(&r, open, next);
        next += next < end;
    }
    put_shortened(&r, next, end);
    const char *name = finish(&r, arena);
    return name ? name : full_name;
}
