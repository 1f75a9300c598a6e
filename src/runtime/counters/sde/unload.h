/* Withdraws a shared object's events just before dlclose unmaps it. */
#ifndef SONDE_COUNTERS_SDE_UNLOAD_H
#define SONDE_COUNTERS_SDE_UNLOAD_H

struct sde_object;

/* Watches the object at `address`, or if there is none, that at `fallback`. NULL if that object is
 * never unloaded. Enters the loader, so the registry's lock must be free. */
const struct sde_object *sde_watch_object(const void *address, const void *fallback);

#endif
