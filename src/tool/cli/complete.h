/* `sonde __complete WORD...`: what the scripts in shells/ ask, so that they list nothing
 * themselves.
 *
 * The words are those after "sonde", unquoted, and the last is the part before the cursor. The
 * first line of the answer is one of:
 *
 *   words N, files N, results N, folders N   what the shell adds by itself, if anything; the first
 *                                            N characters of the last word are not a part of it
 *   program N                                the words after the first N are another command line
 *
 * Each further line is a candidate, a tab and its meaning. */
#ifndef SONDE_CLI_COMPLETE_H
#define SONDE_CLI_COMPLETE_H

/* `words` ends with NULL. */
void complete_words(char **words);

#endif
