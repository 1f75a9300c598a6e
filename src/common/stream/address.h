/* How a program that has just started finds the run file: "INODE:LINK:PATH". LINK is the launcher's
 * descriptor under /proc, which serves when the job has deleted or hidden PATH. Nothing here
 * allocates, so a vfork child may call it. */
#ifndef SONDE_STREAM_ADDRESS_H
#define SONDE_STREAM_ADDRESS_H

#include <stdbool.h>

#define RAW_ADDRESS_FORMAT "%ju:/proc/%d/fd/%d:%s"

/* A descriptor to read and write it, or a negative errno. */
long raw_address_open(const char *address);

/* Whether that would work. */
bool raw_address_is_reachable(const char *address);

#endif
