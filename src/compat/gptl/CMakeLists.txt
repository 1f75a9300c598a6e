# libgptl: GPTL's interface over libsonde's regions.

sonde_sources(sources compat/gptl)
list(FILTER sources EXCLUDE REGEX "/mpi/binding\\.c$")
add_library(sonde-gptl SHARED ${sources} ${PROJECT_SOURCE_DIR}/src/common/base/plain.c
  ${PROJECT_SOURCE_DIR}/src/common/base/nearest.c ${PROJECT_SOURCE_DIR}/src/compat/sde/sort.c)
set_target_properties(sonde-gptl PROPERTIES
  OUTPUT_NAME gptl SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde/gptl
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../.."
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(sonde-gptl PUBLIC ${PROJECT_SOURCE_DIR}/include/compat/gptl)
sonde_papi_names(${CMAKE_CURRENT_BINARY_DIR}/papi_presets.def papiStdEventDefs.h)
target_include_directories(sonde-gptl PRIVATE
  ${PROJECT_SOURCE_DIR}/include/compat/papi ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sonde-gptl PRIVATE sonde sonde_inside)
target_link_options(sonde-gptl PRIVATE LINKER:--disable-new-dtags
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sonde-gptl LIBRARY DESTINATION lib/sonde/gptl)

sonde_headers(include/sonde/gptl ${PROJECT_SOURCE_DIR}/include/compat/gptl/gptl.h)
sonde_package(sonde-gptl DESCRIPTION "GPTL's interface to sonde's region timers"
  INCLUDE_DIR include/sonde/gptl)
sonde_headers(lib/sonde/gptl/pkgconfig gptl.pc)

# Fortran. Its procedures are in libgptl, so -lgptlf is another name for that.
sonde_headers(include/sonde/gptl ${PROJECT_SOURCE_DIR}/include/compat/gptl/gptl.inc)
sonde_fortran_module(include/sonde/gptl gptl ${PROJECT_SOURCE_DIR}/include/compat/gptl/gptl.f90)
file(CREATE_LINK libgptl.so ${PROJECT_BINARY_DIR}/lib/sonde/gptl/libgptlf.so SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/lib/sonde/gptl/libgptlf.so DESTINATION lib/sonde/gptl)

# MPI. libgptl holds a binding for each, and uses that of the one that the program has loaded.
sonde_headers(include/sonde/gptl ${PROJECT_SOURCE_DIR}/include/compat/gptl/gptlmpi.h
  ${PROJECT_SOURCE_DIR}/include/compat/gptl/gptlmpi.inc)
# The square root is then one instruction, in any build type, and needs no libm.
set_source_files_properties(mpi/summary_text.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-math-errno")
foreach(mpi IN LISTS SONDE_MPIS)
  add_library(gptl_binding_${mpi} OBJECT mpi/binding.c)
  set_target_properties(gptl_binding_${mpi} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(gptl_binding_${mpi} PRIVATE BINDING=gptl_binding_${mpi})
  target_link_libraries(gptl_binding_${mpi} PRIVATE sonde_inside sonde_mpi_${mpi}_headers)
  target_include_directories(gptl_binding_${mpi} PRIVATE ${PROJECT_SOURCE_DIR}/include/compat/gptl)
  target_sources(sonde-gptl PRIVATE $<TARGET_OBJECTS:gptl_binding_${mpi}>)
  sonde_package(sonde-mpi-${mpi} NAME sonde-gptl-${mpi}
    DESCRIPTION "GPTL's interface with MPI timers, for ${mpi}" INCLUDE_DIR include/sonde/gptl
    DEFINE SONDE_GPTL_MPI REQUIRES sonde-gptl MPI ${SONDE_MPI_${mpi}_PACKAGE})
endforeach()
