# Each NAME.c is a program for bench/run, built as bench/NAME in the build tree.
# One that needs more than the command's code says so in NAME.cmake.

file(GLOB bench_programs CONFIGURE_DEPENDS *.c)
file(GLOB bench_extras CONFIGURE_DEPENDS *.cmake)
foreach(source IN LISTS bench_programs)
  get_filename_component(bench ${source} NAME_WE)
  add_executable(${bench} ${source})
  set_target_properties(${bench} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # --as-needed keeps the command's libraries out of the programs that are measured.
  target_link_options(${bench} PRIVATE LINKER:--as-needed)
  target_link_libraries(${bench} PRIVATE sonde_tool)
  include(${bench}.cmake OPTIONAL)
endforeach()

# The target for short threads is set on the tests' program.
find_package(Threads REQUIRED)
add_executable(short_threads ${PROJECT_SOURCE_DIR}/tests/programs/short_threads.c)
set_target_properties(short_threads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(short_threads PRIVATE -Wno-missing-prototypes)
target_link_libraries(short_threads PRIVATE Threads::Threads)
