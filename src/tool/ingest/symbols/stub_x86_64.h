/* The shape of a PLT stub: 8 or 16 bytes, with its jump within the first 8. */
#ifndef SONDE_SYMBOLS_STUB_X86_64_H
#define SONDE_SYMBOLS_STUB_X86_64_H

enum { STUB_ALIGNMENT = 8, LONGEST_STUB = 16 };

#endif
