/* Numbers as text, several times faster than printf: a profile of thousands of threads has
 * millions. Each writes at most FIGURE_BYTES with its NUL, and returns where that is. */
#ifndef SONDE_ROCPROF_FIGURES_H
#define SONDE_ROCPROF_FIGURES_H

enum { FIGURE_BYTES = 32 };

/* With that many decimals, up to 6. */
char *figure_put_fixed(char *text, double value, int decimals);

/* As a JSON number of at least 12 significant digits. */
char *figure_put_general(char *text, double value);

#endif
