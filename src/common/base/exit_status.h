/* What the sonde command exits with when it fails. */
#ifndef SONDE_BASE_EXIT_STATUS_H
#define SONDE_BASE_EXIT_STATUS_H

enum exit_status {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_WRAPPER_FAILED = 125, /* any failure of its own in a command that wraps a program */
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

#endif
