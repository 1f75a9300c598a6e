#include "runtime/core/heap_call.h"

_Thread_local struct heap_call heap_call;
