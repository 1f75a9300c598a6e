# Programs to try sonde on. They are built into examples/ of the build tree, and not installed.

find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# In every build type, so that their profiles have lines.
add_compile_options(-g)
link_libraries(Threads::Threads)

add_executable(mxv-pthreads mxv-pthreads.c)
target_link_libraries(mxv-pthreads PRIVATE m)

set(SONDE_EXAMPLE_MAX_THREADS 4000 CACHE STRING "thread-limit starts twice this many threads")
add_executable(thread-limit thread-limit.cpp)
target_compile_features(thread-limit PRIVATE cxx_std_17)
target_compile_definitions(thread-limit PRIVATE MAX_THREADS=${SONDE_EXAMPLE_MAX_THREADS})

if(CMAKE_Fortran_COMPILER)
  add_executable(fortran-timers fortran-timers.f90)
  target_include_directories(fortran-timers PRIVATE ${PROJECT_BINARY_DIR}/include/sonde/gptl)
  target_link_libraries(fortran-timers PRIVATE sonde-gptl gptl_module)
endif()
