# A user's project for the MPI that MPI_NAME names.
cmake_minimum_required(VERSION 3.20)
project(outside C)

set(MPI_EXECUTABLE_SUFFIX .${MPI_NAME})
find_package(MPI REQUIRED)
find_package(sonde REQUIRED COMPONENTS gptl-${MPI_NAME})

add_executable(timed timed.c)
# The MPI is named first, which must not hide the wrappers.
target_link_libraries(timed PRIVATE MPI::MPI_C sonde::gptl-${MPI_NAME})
