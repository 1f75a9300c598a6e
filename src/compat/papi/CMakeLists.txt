# libpapi: PAPI's interface over libsonde's counters.

sonde_sources(sources compat/papi)
list(FILTER sources EXCLUDE REGEX "/fortran/headers/")
add_library(sonde-papi SHARED ${sources} ${PROJECT_SOURCE_DIR}/src/common/base/plain.c)
set_target_properties(sonde-papi PROPERTIES
  OUTPUT_NAME papi SOVERSION 7.0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde/papi
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../.."
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(headers ${PROJECT_SOURCE_DIR}/include/compat/papi)
target_include_directories(sonde-papi PUBLIC ${headers})
target_link_libraries(sonde-papi PRIVATE sonde sonde_inside)
target_link_options(sonde-papi PRIVATE LINKER:--disable-new-dtags
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sonde-papi LIBRARY DESTINATION lib/sonde/papi)

sonde_headers(include/sonde/papi ${headers}/papi.h ${headers}/papiStdEventDefs.h
  ${headers}/papi_constants.h ${headers}/papi_devices.h ${headers}/papi_types.h)
sonde_package(sonde-papi DESCRIPTION "PAPI's interface to sonde's counters"
  INCLUDE_DIR include/sonde/papi)
sonde_headers(lib/sonde/papi/pkgconfig papi.pc)
add_subdirectory(fortran/headers)
