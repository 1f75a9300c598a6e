/* The promises of profile.h that readers rely on. */
#ifndef SONDE_RESULT_VALIDATE_H
#define SONDE_RESULT_VALIDATE_H

#include "common/base/error.h"
#include "tool/result/profile.h"

/* On failure the message is a clause that names the first record at fault. */
int profile_validate(const struct profile *profile, struct error *error);

#endif
