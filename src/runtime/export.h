/* Follows a declaration to share it with sonde's other libraries, under a name that no
 * program's own symbol can replace. */
#ifndef SONDE_RUNTIME_EXPORT_H
#define SONDE_RUNTIME_EXPORT_H

#define EXPORTED_NAME(name) "sonde__" #name
#define EXPORTED(name) __asm__(EXPORTED_NAME(name)) __attribute__((visibility("default")))

/* Precedes the definition of a function that a public header declares. */
#define PUBLIC __attribute__((visibility("default")))

#endif
