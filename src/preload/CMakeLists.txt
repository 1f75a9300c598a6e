# The library that `sonde record` injects: it starts the runtime and stands in for libc's calls.

sonde_sources(sources preload)
set(common ${PROJECT_SOURCE_DIR}/src/common)
add_library(sonde-preload SHARED ${sources}
  ${common}/base/executable.c ${common}/stream/environment.c ${common}/stream/run.c)
set_target_properties(sonde-preload PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
target_link_libraries(sonde-preload PRIVATE sonde sonde_inside sonde_strings)
# initfirst: the other libraries' constructors are sampled too.
# An RPATH, unlike a RUNPATH, wins over the program's LD_LIBRARY_PATH.
target_link_options(sonde-preload PRIVATE LINKER:-z,initfirst,--disable-new-dtags)
install(TARGETS sonde-preload LIBRARY DESTINATION lib/sonde)
