#include "tool/doctor/probe.h"

#include <stdarg.h>
#include <stdio.h>

void diagnose(struct diagnosis *diagnosis, enum health health, const char *remedy,
              const char *format, ...)
{
    va_list arguments;

    diagnosis->health = health;
    diagnosis->remedy = remedy;
    va_start(arguments, format);
    vsnprintf(diagnosis->detail, sizeof diagnosis->detail, format, arguments);
    va_end(arguments);
}
