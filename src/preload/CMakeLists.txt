# The library that `sonde record` injects: it starts the runtime and stands in for libc's calls.

sonde_sources(sources preload)
# `sonde count` keeps no waits, and does without their stand-ins.
sonde_sources(wait_sources preload/waits)
list(REMOVE_ITEM sources ${wait_sources})
set(common ${PROJECT_SOURCE_DIR}/src/common)
add_library(sonde_preload_objects OBJECT ${sources}
  ${common}/base/executable.c ${common}/stream/address.c ${common}/stream/environment.c
  ${common}/stream/run.c)
set_target_properties(sonde_preload_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sonde_preload_objects PRIVATE sonde_inside)
add_library(sonde_wait_objects OBJECT ${wait_sources})
set_target_properties(sonde_wait_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sonde_wait_objects PRIVATE sonde_inside)
set_source_files_properties(mpi.c PROPERTIES COMPILE_DEFINITIONS
  "SONDE_OPENMPI_SONAME=\"${SONDE_MPI_openmpi_SONAME}\";SONDE_MPICH_SONAME=\"${SONDE_MPI_mpich_SONAME}\"")

# A preload made of those objects and any further sources.
function(sonde_preload name)
  add_library(${name} SHARED $<TARGET_OBJECTS:sonde_preload_objects> ${ARGN})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
  target_link_libraries(${name} PRIVATE sonde sonde_inside sonde_strings)
  # initfirst: the other libraries' constructors are measured too.
  # An RPATH, unlike a RUNPATH, wins over the program's LD_LIBRARY_PATH.
  target_link_options(${name} PRIVATE LINKER:-z,initfirst,--disable-new-dtags)
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/preload/versions.map)
  install(TARGETS ${name} LIBRARY DESTINATION lib/sonde)
endfunction()

sonde_preload(sonde-preload $<TARGET_OBJECTS:sonde_wait_objects>)
