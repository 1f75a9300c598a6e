# What a user's program builds against: headers, Fortran modules and pkg-config files. Each goes to
# the same place in the build tree as in an installed one.

# Fortran is optional. CMAKE_Fortran_COMPILER is false without it.
include(CheckLanguage)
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

# sonde_pkg_config(NAME DESCRIPTION TEXT LIBS WORD... [INCLUDE_DIR FOLDER] [LIB_DIR FOLDER]
#                  [CFLAGS WORD...] [REQUIRES NAME...])
# makes lib/pkgconfig/NAME.pc. It finds the tree from its own place, and gives programs a run path.
function(sonde_pkg_config name)
  set(pc_INCLUDE_DIR include)
  set(pc_LIB_DIR lib)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "DESCRIPTION;INCLUDE_DIR;LIB_DIR" "CFLAGS;LIBS;REQUIRES")
  foreach(key DESCRIPTION INCLUDE_DIR LIB_DIR CFLAGS LIBS REQUIRES)
    if(DEFINED given_${key})
      list(JOIN given_${key} " " pc_${key})
    endif()
  endforeach()
  set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/package.pc.in ${file} @ONLY)
  install(FILES ${file} DESTINATION lib/pkgconfig)
endfunction()
