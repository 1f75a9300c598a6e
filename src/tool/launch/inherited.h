/* The descriptors that sonde inherited only to pass them on to the program. */
#ifndef SONDE_LAUNCH_INHERITED_H
#define SONDE_LAUNCH_INHERITED_H

/* Lets go of them, so that a pipe ends or a lock is freed when the program closes it. stderr stays,
 * and so does any that `output` may need, as /dev/stdout does. */
void inherited_let_go(const char *output);

#endif
