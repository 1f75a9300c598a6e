# Programs to try sonde on. They are built into examples/ of the build tree, and installed as source.

find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# In every build type, so that their profiles have lines.
add_compile_options(-g)
link_libraries(Threads::Threads)

add_executable(mxv-pthreads mxv-pthreads.c)
target_link_libraries(mxv-pthreads PRIVATE m)

add_executable(heat heat.c)

set(SONDE_EXAMPLE_MAX_THREADS 4000 CACHE STRING "thread-limit starts twice this many threads")
add_executable(thread-limit thread-limit.cpp)
target_compile_features(thread-limit PRIVATE cxx_std_17)
target_compile_definitions(thread-limit PRIVATE MAX_THREADS=${SONDE_EXAMPLE_MAX_THREADS})

# Its counts depend on rounding, so no multiply-add may be fused.
add_library(watermarks-library SHARED watermarks-library.c)
set_target_properties(watermarks-library PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(watermarks-library PRIVATE -ffp-contract=off)
target_link_libraries(watermarks-library PRIVATE sonde-sde)
add_executable(watermarks watermarks.c)
target_link_libraries(watermarks PRIVATE watermarks-library sonde-papi)

if(CMAKE_Fortran_COMPILER)
  add_executable(fortran-timers fortran-timers.f90)
  target_include_directories(fortran-timers PRIVATE ${PROJECT_BINARY_DIR}/include/sonde/gptl)
  target_link_libraries(fortran-timers PRIVATE sonde-gptl gptl_module)
endif()

add_executable(counter-query counter-query.c)
target_link_libraries(counter-query PRIVATE sonde-gptl)

add_executable(calibrate calibrate.c)
target_link_libraries(calibrate PRIVATE sonde-papi)

find_package(OpenMP COMPONENTS C QUIET)
foreach(mpi IN LISTS SONDE_MPIS)
  set(libraries sonde-gptl sonde-mpi-${mpi} sonde_mpi_${mpi})
  add_executable(distributed-solver-${mpi} distributed-solver.c)
  target_link_libraries(distributed-solver-${mpi} PRIVATE ${libraries} m)
  if(OpenMP_C_FOUND)
    add_executable(hybrid-summary-${mpi} hybrid-summary.c)
    target_link_libraries(hybrid-summary-${mpi} PRIVATE ${libraries} OpenMP::OpenMP_C)
  endif()
endforeach()
