/* Builds sentences and command lines. Every result is for the caller to free. */
#ifndef SONDE_RENDER_WORDS_H
#define SONDE_RENDER_WORDS_H

/* Adds to `*text`, which starts as NULL. */
void words_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `words` ends with NULL. */
char *words_join(const char *const *words, const char *separator);
/* The word as a shell must be given it: in single quotes if it needs them. */
char *words_quote(const char *word);

#endif
