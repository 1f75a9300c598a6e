# fpapi.h, f77papi.h and f90papi.h, made from the constants of papi.h.

sonde_papi_names(${CMAKE_CURRENT_BINARY_DIR}/papi_constants.def
  papi_constants.h papiStdEventDefs.h papi_devices.h)
add_executable(papi_fortran_generator generate.c)
set_target_properties(papi_fortran_generator PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(papi_fortran_generator PRIVATE
  ${PROJECT_SOURCE_DIR}/include/compat/papi ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(papi_fortran_generator PRIVATE sonde_settings)

set(folder ${PROJECT_BINARY_DIR}/include/sonde/papi)
set(files ${folder}/fpapi.h ${folder}/f77papi.h ${folder}/f90papi.h)
add_custom_command(OUTPUT ${files} COMMAND papi_fortran_generator WORKING_DIRECTORY ${folder}
  DEPENDS papi_fortran_generator)
add_custom_target(papi_fortran_headers DEPENDS ${files})
add_dependencies(sonde-papi papi_fortran_headers)
install(FILES ${files} DESTINATION include/sonde/papi)
