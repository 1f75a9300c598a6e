/* Names the stdio function that made a read or write, from libc's frames on its stack. */
#ifndef SONDE_INGEST_STDIO_CALLS_H
#define SONDE_INGEST_STDIO_CALLS_H

#include "tool/result/profile.h"

/* Call once locations have names. */
void stdio_calls_name(struct profile *profile);

#endif
