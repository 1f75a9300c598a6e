# Each unit/test_NAME.c is a cmocka program, built as tests/unit/test_NAME in the build tree.
# A test that needs more than the command's code says so in unit/test_NAME.cmake.

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_extras CONFIGURE_DEPENDS unit/test_*.cmake)
foreach(source IN LISTS unit_tests)
  get_filename_component(test ${source} NAME_WE)
  add_executable(${test} ${source})
  set_target_properties(${test} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)
  target_link_libraries(${test} PRIVATE sonde_tool PkgConfig::CMOCKA)
  include(unit/${test}.cmake OPTIONAL)
endforeach()
