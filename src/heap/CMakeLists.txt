# The library that `sonde record --heap` injects: the preload, and stand-ins for the allocator.

sonde_sources(sources heap)
add_library(sonde_heap_objects OBJECT ${sources})
set_target_properties(sonde_heap_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sonde_heap_objects PRIVATE sonde_inside)
sonde_preload(sonde-preload-heap
  $<TARGET_OBJECTS:sonde_heap_objects> $<TARGET_OBJECTS:sonde_wait_objects>)
