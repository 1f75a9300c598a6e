# Compiler settings and helpers for every folder.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installed one, so both find their parts the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wformat=2;-Wundef>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  "$<$<BOOL:${SONDE_WERROR}>:-Werror>")

# Settings for all of sonde's own code.
add_library(sonde_settings INTERFACE)
target_include_directories(sonde_settings INTERFACE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(sonde_settings INTERFACE _GNU_SOURCE SONDE_VERSION="${PROJECT_VERSION}")

# Code that runs outside the measured process.
add_library(sonde_outside INTERFACE)
target_link_libraries(sonde_outside INTERFACE sonde_settings)
if(SONDE_SANITIZE)
  # -Og builds in little more than half the time of -O2.
  target_compile_options(sonde_outside INTERFACE
    -Og -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(sonde_outside INTERFACE -fsanitize=address,undefined)
endif()

# Sets `out` to the C and assembly sources below the given folders of src/.
function(sonde_sources out)
  set(patterns)
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns
      ${PROJECT_SOURCE_DIR}/src/${folder}/*.c ${PROJECT_SOURCE_DIR}/src/${folder}/*.S)
  endforeach()
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${out} ${found} PARENT_SCOPE)
endfunction()
