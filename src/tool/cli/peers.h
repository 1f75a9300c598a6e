/* The tools that this installation can stand in for. Each is a subfolder of lib/sonde or
 * include/sonde, so a new one needs no change here. */
#ifndef SONDE_CLI_PEERS_H
#define SONDE_CLI_PEERS_H

#include "common/base/error.h"
#include "common/base/vec.h"

#include <stdbool.h>

struct peers {
    char *prefix;      /* of the installation */
    VEC(char *) names; /* sorted */
};

/* Either way `peers` is to be freed. */
int peers_find(struct peers *peers, struct error *error);
bool peers_have(const struct peers *peers, const char *name);
void peers_free(struct peers *peers);

#endif
