# The library that `sonde record` injects: it starts the runtime and stands in for libc's calls.

sonde_sources(sources preload)
# `sonde count` keeps no waits, and does without their stand-ins.
sonde_sources(wait_sources preload/waits)
list(REMOVE_ITEM sources ${wait_sources})
set(common ${PROJECT_SOURCE_DIR}/src/common)
add_library(sonde_preload_objects OBJECT ${sources}
  ${common}/base/executable.c ${common}/stream/environment.c)
set_target_properties(sonde_preload_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sonde_preload_objects PRIVATE sonde_inside)
add_library(sonde_wait_objects OBJECT ${wait_sources})
set_target_properties(sonde_wait_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sonde_wait_objects PRIVATE sonde_inside)
set_source_files_properties(mpi.c PROPERTIES COMPILE_DEFINITIONS
  "SONDE_OPENMPI_SONAME=\"${SONDE_MPI_openmpi_SONAME}\";SONDE_MPICH_SONAME=\"${SONDE_MPI_mpich_SONAME}\"")

# Some linkers take no such script, and then a preload only starts more slowly.
include(CheckLinkerFlag)
check_linker_flag(C LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/layout.ld SONDE_LINKER_INSERTS)

# A preload made of those objects and any further sources. It holds the runtime too, since a second
# library would cost every exec. Under the runtime's soname it serves all that is linked with that.
function(sonde_preload name)
  add_library(${name} SHARED $<TARGET_OBJECTS:sonde_preload_objects>
    $<TARGET_OBJECTS:sonde_runtime_objects> ${ARGN})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde NO_SONAME ON)
  target_link_options(${name} PRIVATE LINKER:-soname,libsonde.so.1)
  target_link_libraries(${name} PRIVATE sonde_inside sonde_strings)
  # initfirst: the other libraries' constructors are measured too.
  target_link_options(${name} PRIVATE LINKER:-z,initfirst)
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/preload/versions.map
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/runtime/exports.map)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
  if(SONDE_LINKER_INSERTS)
    set(layout ${PROJECT_SOURCE_DIR}/src/preload/layout.ld)
    target_link_options(${name} PRIVATE LINKER:-T,${layout})
    set_property(TARGET ${name} PROPERTY LINK_DEPENDS ${layout})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION lib/sonde)
endfunction()

sonde_preload(sonde-preload $<TARGET_OBJECTS:sonde_wait_objects>)
