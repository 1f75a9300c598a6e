/* Precedes a large zeroed variable of the code inside the measured process, which a short process
 * does not touch. A preload has these last, so that the small ones share their pages: each page
 * that is touched costs every exec and every fork a fault. */
#ifndef SONDE_BASE_BULKY_H
#define SONDE_BASE_BULKY_H

#define BULKY __attribute__((section(".bss.bulky")))

#endif
