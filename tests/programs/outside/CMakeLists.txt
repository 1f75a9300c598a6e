# A user's project. Each program is named for the package that it uses, and exits with 0 if it works.
cmake_minimum_required(VERSION 3.20)
project(outside C Fortran)

find_package(sonde 1.0 REQUIRED COMPONENTS gptl papi Fortran)
find_package(sonde) # a second look is harmless

foreach(name sonde gptl papi sde roctx rocprof-sys-user)
  add_executable(${name}-c ${name}.c)
  target_link_libraries(${name}-c PRIVATE sonde::${name})
endforeach()
foreach(name sonde gptl papi sde)
  add_executable(${name}-fortran ${name}.f90)
  target_link_libraries(${name}-fortran PRIVATE sonde::${name})
endforeach()
add_custom_target(profile ALL COMMAND sonde::command record -q -o profile.sonde -- ./sonde-c)
add_dependencies(profile sonde-c)
