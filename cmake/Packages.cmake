# What a user's program builds against: headers, Fortran modules, and the files for pkg-config and
# find_package(). Each goes to the same place in the build tree as in an installed one.

include(CMakePackageConfigHelpers)

# Fortran is optional. CMAKE_Fortran_COMPILER is false without it.
include(CheckLanguage)
if(NOT CMAKE_Fortran_COMPILER)
  # One may have been installed since the last look.
  unset(CMAKE_Fortran_COMPILER CACHE)
endif()
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

# sonde_headers(FOLDER FILE...) puts the files in FOLDER, such as `include`.
function(sonde_headers folder)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${folder})
endfunction()

# sonde_fortran_module(FOLDER NAME SOURCE) puts SOURCE in FOLDER, for any compiler, and NAME.mod too
# if there is a compiler here. The module may hold only constants and interfaces: no code is linked.
function(sonde_fortran_module folder name source)
  sonde_headers(${folder} ${source})
  if(CMAKE_Fortran_COMPILER)
    add_library(${name}_module OBJECT ${source})
    set_target_properties(${name}_module PROPERTIES
      Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name}.mod DESTINATION ${folder})
  endif()
endfunction()

# sonde_package(TARGET DESCRIPTION TEXT [NAME NAME] [INCLUDE_DIR FOLDER] [DEFINE MACRO]
#               [REQUIRES NAME] [MPI PACKAGE])
# offers the library TARGET to users: as lib/pkgconfig/NAME.pc, and to find_package() as sonde::NAME
# without its `sonde-`. NAME is TARGET by default. MPI is for wrappers, and names the MPI's package.
function(sonde_package target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "DESCRIPTION;NAME;INCLUDE_DIR;DEFINE;REQUIRES;MPI" "")
  set(name ${target})
  if(given_NAME)
    set(name ${given_NAME})
  endif()
  if(NOT given_INCLUDE_DIR)
    set(given_INCLUDE_DIR include)
  endif()
  get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
  file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${folder})
  list(TRANSFORM given_DEFINE PREPEND -D OUTPUT_VARIABLE flags)
  # One -Wl, word, since pkgconf joins two and then loses the escapes of a path with spaces.
  set(linker_options -rpath,\${libdir})

  string(REGEX REPLACE "^sonde-" "" imported ${name})
  string(REGEX REPLACE "^sonde-" "sonde::" links "${given_REQUIRES}")
  string(CONCAT import "_sonde_import(${imported} ${folder}/$<TARGET_FILE_NAME:${target}> "
    "${given_INCLUDE_DIR} \"${given_DEFINE}\" \"${links}\")\n")
  if(given_MPI)
    # The wrappers may define every MPI name that a program uses; it must still load the MPI.
    string(APPEND linker_options ,--no-as-needed)
    string(APPEND import "_sonde_wrap_mpi(${imported})\n")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY SONDE_IMPORTS "${import}")
  sonde_generate(package.pc.in lib/pkgconfig/${name}.pc)
endfunction()

# sonde_generate(TEMPLATE FILE) makes and installs FILE from a template in this folder, filled in
# with the caller's variables and then with generator expressions.
function(sonde_generate template file)
  get_filename_component(destination ${file} DIRECTORY)
  set(filled ${PROJECT_BINARY_DIR}/CMakeFiles/filled/${file})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${template} ${filled} @ONLY)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${file} INPUT ${filled})
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()

# Makes the files that find_package(sonde) reads. Call it after the last sonde_package().
function(sonde_cmake_package)
  get_property(IMPORTS GLOBAL PROPERTY SONDE_IMPORTS)
  sonde_generate(sonde-config.cmake.in lib/cmake/sonde/sonde-config.cmake)
  set(file ${PROJECT_BINARY_DIR}/lib/cmake/sonde/sonde-config-version.cmake)
  write_basic_package_version_file(${file} COMPATIBILITY SameMajorVersion)
  install(FILES ${file} DESTINATION lib/cmake/sonde)
endfunction()
