# The stand-ins for the libc of a dlmopen namespace: the preload's, without its other parts.

sonde_sources(sources twin)
set(stream ${PROJECT_SOURCE_DIR}/src/common/stream)
add_library(sonde-twin SHARED ${sources} ${stream}/address.c ${stream}/run.c
  $<TARGET_OBJECTS:sonde_wait_objects>
  "$<FILTER:$<TARGET_OBJECTS:sonde_preload_objects>,EXCLUDE,/(loader/|openmp/|start\\.c|loads\\.c)[^/]*$>"
  "$<FILTER:$<TARGET_OBJECTS:sonde_heap_objects>,EXCLUDE,/(start|extras)\\.c[^/]*$>")
set_target_properties(sonde-twin PROPERTIES
  NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde SKIP_BUILD_RPATH ON)
target_link_libraries(sonde-twin PRIVATE sonde sonde_inside sonde_strings)
target_link_options(sonde-twin PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/preload/versions.map)
install(TARGETS sonde-twin LIBRARY DESTINATION lib/sonde)
