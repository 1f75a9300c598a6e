/* Makes the calling thread print numbers with a decimal point, whatever the program's locale. */
#ifndef SONDE_BASE_C_LOCALE_H
#define SONDE_BASE_C_LOCALE_H

#include <locale.h>

/* Returns what c_locale_leave needs. */
static inline locale_t c_locale_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);

    return plain ? uselocale(plain) : NULL;
}

static inline void c_locale_leave(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

#endif
