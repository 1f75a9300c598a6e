# libsonde: the one runtime of a measured process.

# Settings for all code that runs inside the measured process. It binds every symbol at load, so
# no signal handler enters the loader, and it works in threads that have no TLS of their own.
add_library(sonde_inside INTERFACE)
target_link_libraries(sonde_inside INTERFACE sonde_settings)
target_compile_options(sonde_inside INTERFACE
  -fvisibility=hidden -fno-stack-protector -U_FORTIFY_SOURCE -fno-plt -ftls-model=initial-exec
  -fasynchronous-unwind-tables)
target_link_options(sonde_inside INTERFACE
  LINKER:-z,now,-z,nodelete,-z,defs,-z,noexecstack,-Bsymbolic-functions,--as-needed)
# Each segment costs every exec a mapping and a page fault.
target_link_options(sonde_inside INTERFACE LINKER:-z,noseparate-code)

add_library(sonde_strings OBJECT core/strings.c)
set_target_properties(sonde_strings PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(sonde_strings PRIVATE -ffreestanding)
target_link_libraries(sonde_strings PRIVATE sonde_inside)

sonde_sources(sources runtime)
list(FILTER sources EXCLUDE REGEX "/core/strings\\.c$")
set(stream ${PROJECT_SOURCE_DIR}/src/common/stream)
add_library(sonde_runtime_objects OBJECT ${sources}
  ${stream}/address.c ${stream}/lane.c ${stream}/mapping.c ${stream}/run.c ${stream}/writer.c
  ${PROJECT_SOURCE_DIR}/src/common/base/nearest.c
  ${PROJECT_SOURCE_DIR}/src/common/base/plain.c)
set_target_properties(sonde_runtime_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sonde_runtime_objects PRIVATE sonde_inside)
# So that a square root is an instruction, and needs no libm.
target_compile_options(sonde_runtime_objects PRIVATE -fno-math-errno)
add_library(sonde SHARED $<TARGET_OBJECTS:sonde_runtime_objects>)
set_target_properties(sonde PROPERTIES
  SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(sonde PRIVATE sonde_inside sonde_strings)
target_link_options(sonde PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sonde LIBRARY DESTINATION lib)

sonde_headers(include ${PROJECT_SOURCE_DIR}/include/sonde.h)
sonde_fortran_module(include sonde ${PROJECT_SOURCE_DIR}/include/sonde.f90)
sonde_package(sonde DESCRIPTION "Region timers of the sonde profiler")
