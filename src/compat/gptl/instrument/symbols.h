/* The function symbols of loaded objects, read from their files. */
#ifndef SONDE_GPTL_INSTRUMENT_SYMBOLS_H
#define SONDE_GPTL_INSTRUMENT_SYMBOLS_H

#include <stdint.h>

struct symbol {
    const char *name;   /* NULL if the function has no symbol */
    const char *object; /* the loader's name for its object; "" for the program */
    uintptr_t offset;   /* its address in that object's file */
};

/* The strings last for good. Only one thread at a time may call this. */
struct symbol symbol_at(void *function);

/* The loader's present name for the object at an address, or "". Takes no lock. */
const char *object_name_at(void *function);

#endif
