/* Turns the command lines of the streams into those that a result may hold. */
#ifndef SONDE_INGEST_COMMANDS_H
#define SONDE_INGEST_COMMANDS_H

#include "tool/result/profile.h"

/* Takes a profile that has the run's arguments, and each process's raw_header.command, followed by
 * "..." if it filled that. Joins the words, with their secrets masked. */
void commands_settle(struct profile *profile, bool keeps_arguments);

#endif
