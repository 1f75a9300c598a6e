# Finds the MPIs that sonde can be built for; all are optional. SONDE_MPIS lists those found, of
# `openmpi` and `mpich`. For each NAME in it:
#   sonde_mpi_NAME_headers   a target that gives mpi.h, for code that binds to the MPI when loaded
#   sonde_mpi_NAME           the same, and links the library
#   SONDE_MPI_NAME_SONAME    the name by which programs load the library
#   SONDE_MPI_NAME_PACKAGE   its pkg-config package

option(SONDE_MPI "Build for the MPIs that pkg-config finds" ON)
find_package(PkgConfig REQUIRED)
set(SONDE_MPIS)

function(sonde_find_mpi name package library_name)
  pkg_check_modules(${name} QUIET ${package})
  if(NOT ${name}_FOUND)
    return()
  endif()
  find_library(${name}_library NAMES ${library_name} mpi HINTS ${${name}_LIBRARY_DIRS}
    NAMES_PER_DIR)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${name}_library} OUTPUT_VARIABLE headers ERROR_QUIET)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    return()
  endif()
  set(SONDE_MPI_${name}_SONAME ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(SONDE_MPI_${name}_PACKAGE ${package} PARENT_SCOPE)
  set(SONDE_MPIS ${SONDE_MPIS} ${name} PARENT_SCOPE)

  add_library(sonde_mpi_${name}_headers INTERFACE)
  target_include_directories(sonde_mpi_${name}_headers SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})
  add_library(sonde_mpi_${name} INTERFACE)
  target_link_libraries(sonde_mpi_${name} INTERFACE sonde_mpi_${name}_headers ${${name}_library})
endfunction()

if(SONDE_MPI)
  sonde_find_mpi(openmpi ompi-c mpi)
  sonde_find_mpi(mpich mpich mpich)
endif()
message(STATUS "MPIs: ${SONDE_MPIS}")
