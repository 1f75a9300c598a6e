# libsde: PAPI's interface for software-defined events, over libsonde's registry.

set(headers ${PROJECT_SOURCE_DIR}/include/compat/sde)
sonde_sources(sources compat/sde)
add_library(sonde-sde SHARED ${sources})
set_target_properties(sonde-sde PROPERTIES
  OUTPUT_NAME sde SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde/sde
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../.."
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(sonde-sde PUBLIC ${headers})
target_link_libraries(sonde-sde PRIVATE sonde sonde_inside)
target_link_options(sonde-sde PRIVATE LINKER:--disable-new-dtags
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sonde-sde LIBRARY DESTINATION lib/sonde/sde)

sonde_headers(include/sonde/sde ${headers}/sde_lib.h ${headers}/sde_lib.hpp)
sonde_fortran_module(include/sonde/sde papi_sde_fortran_wrappers ${headers}/sde_lib.f90)
sonde_package(sonde-sde DESCRIPTION "PAPI's interface to sonde's software-defined events"
  INCLUDE_DIR include/sonde/sde)
if(CMAKE_Fortran_COMPILER)
  # The module includes PAPI's constants from the folder beside its own.
  add_dependencies(papi_sde_fortran_wrappers_module papi_fortran_headers)
  target_include_directories(papi_sde_fortran_wrappers_module PRIVATE
    ${PROJECT_BINARY_DIR}/include/sonde/sde)
endif()
