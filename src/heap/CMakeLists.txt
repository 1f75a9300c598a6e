# The library that `sonde record --heap` injects: the preload, and stand-ins for the allocator.

sonde_sources(sources heap)
sonde_preload(sonde-preload-heap ${sources} $<TARGET_OBJECTS:sonde_wait_objects>)
