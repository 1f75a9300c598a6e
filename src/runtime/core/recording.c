#include "runtime/core/recording.h"

struct recording recording;
