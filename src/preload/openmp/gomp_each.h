/* Expands to FUNCTION(name, version) for each line of gomp.def, as often as it is included. */
#define REGION(name, version, words) FUNCTION(name, version)
#define BARRIER(name, version, phase) FUNCTION(name, version)
#define WAIT(name, version) FUNCTION(name, version)
#define SECTION(name, version, is_named, label) FUNCTION(name, version)
#define LOCK(name, version, test, label) FUNCTION(name, version)
#define TASK(name, version, phase) FUNCTION(name, version)
#define OTHER(name, version) FUNCTION(name, version)
#include "preload/openmp/gomp.def"
#undef FUNCTION
