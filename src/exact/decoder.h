/* The loader binds Zydis's names to the program's own copy, if it exports one. */
#ifndef SONDE_EXACT_DECODER_H
#define SONDE_EXACT_DECODER_H

#include <stdbool.h>

/* Whether those names lead to one Zydis, of the version that sonde was built for. */
bool decoder_is_usable(void);

/* Has Zydis call the translator's own string functions. A sanitizer's take locks that the
 * translated thread may be holding. */
void decoder_isolate(void);

#endif
