cmake_minimum_required(VERSION 3.20)
project(sonde VERSION 0.1.0 LANGUAGES C ASM)

option(SONDE_WERROR "Treat compiler warnings as errors" OFF)
option(SONDE_SANITIZE "Build the sonde command and the unit tests with ASan and UBSan" OFF)
option(SONDE_TESTS "Build the unit tests, which need cmocka" OFF)

include(cmake/Settings.cmake)
add_subdirectory(src)
if(SONDE_TESTS)
  add_subdirectory(tests)
endif()
