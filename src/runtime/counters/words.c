/* Names, lists of names, and the text of problems. */
#include "common/base/exact_errors.h"
#include "runtime/core/translation.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Not tolower, which follows the program's locale. */
static int folded(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool counter_names_match(const char *one, const char *other)
{
    for (;; one++, other++) {
        while (is_space(*one))
            one++;
        while (is_space(*other))
            other++;
        if (!*one || folded(*one) != folded(*other))
            return *one == *other;
    }
}

void counter_copy_text(char *to, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);

    memcpy(to, text, length);
    to[length] = '\0';
}

bool counter_trim_name(const char *text, size_t length, char name[COUNTER_NAME_BYTES])
{
    for (; length > 0 && is_space(*text); length--)
        text++;
    while (length > 0 && is_space(text[length - 1]))
        length--;
    size_t kept = length < COUNTER_NAME_BYTES ? length : COUNTER_NAME_BYTES - 1;
    memcpy(name, text, kept);
    name[kept] = '\0';
    return kept == length;
}

int counter_next_name(const char **list, char name[COUNTER_NAME_BYTES])
{
    while (**list == ',' || is_space(**list))
        ++*list;
    const char *start = *list;
    *list += strcspn(start, ",");
    return counter_trim_name(start, (size_t)(*list - start), name) ? *list > start : -ENAMETOOLONG;
}

const char *counter_label_name(enum counter_label label)
{
    static const char *const names[] = {"hardware", "kernel", "exact", "program", "estimate"};

    return names[label];
}

const char *counter_origin(const struct counter_event *event)
{
    bool is_touched = event->label == COUNTER_ESTIMATE || event->label == COUNTER_HARDWARE;

    return is_touched && translation_has_begun() ? "perturbed" : counter_label_name(event->label);
}

const char *counter_read_failure(int error)
{
    if (error == -EAGAIN)
        return "a thread was still running, whose counter only it can read";
    return exact_error_cause(-error) ?: strerror(-error);
}

int counter_fail(struct counter_problem *problem, enum counter_cause cause, int error,
                 const char *reason, const char *remedy)
{
    if (problem) {
        problem->cause = cause;
        problem->error = error;
        counter_copy_text(problem->reason, sizeof problem->reason, reason);
        counter_copy_text(problem->remedy, sizeof problem->remedy, remedy ? remedy : "");
    }
    return error;
}

int counter_fail_for_memory(struct counter_problem *problem)
{
    return counter_fail(problem, COUNTER_NO_RESOURCE, -ENOMEM, "out of memory", NULL);
}

void counter_explain(const char *name, const struct counter_problem *problem, char *text,
                     size_t size)
{
    snprintf(text, size, "%s%s%s%s%s", name, *name ? ": " : "", problem->reason,
             *problem->remedy ? "; " : "", problem->remedy);
}
