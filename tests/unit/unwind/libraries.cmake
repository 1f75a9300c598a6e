# Links ${test} with the unwinder, and builds the libraries that its tests load.

set(unwind_libraries ${CMAKE_CURRENT_BINARY_DIR}/unit/unwind)

if(NOT TARGET tested_unwinder)
  sonde_sources(unwinder runtime/unwind)
  add_library(tested_unwinder STATIC ${unwinder})
  target_link_libraries(tested_unwinder PUBLIC sonde_outside)
  target_compile_definitions(tested_unwinder INTERFACE UNWIND_LIBRARIES="${unwind_libraries}")

  function(unwind_library name source)
    cmake_parse_arguments(PARSE_ARGV 2 flags "" "" "COMPILE;LINK")
    add_library(unwind_${name} MODULE unit/unwind/${source})
    set_target_properties(unwind_${name} PROPERTIES
      PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${unwind_libraries})
    target_compile_options(unwind_${name} PRIVATE ${flags_COMPILE})
    target_link_options(unwind_${name} PRIVATE LINKER:-z,lazy,--build-id ${flags_LINK})
    add_dependencies(tested_unwinder unwind_${name})
  endfunction()

  set(no_tables -fno-asynchronous-unwind-tables -fno-unwind-tables)
  unwind_library(plain shapes.c COMPILE -O2)
  unwind_library(larger shapes.c COMPILE -O2 -DEXTRA_BYTES=32)
  unwind_library(plain_no_id shapes.c COMPILE -O2 LINK LINKER:--build-id=none)
  unwind_library(larger_no_id shapes.c COMPILE -O2 -DEXTRA_BYTES=512 LINK LINKER:--build-id=none)
  unwind_library(unoptimised shapes.c COMPILE -O0)
  unwind_library(no_tables shapes.c COMPILE -O2 ${no_tables})
  unwind_library(no_tables_unoptimised shapes.c COMPILE -O0 ${no_tables})
  unwind_library(assembly assembly_x86_64.S)
  set_target_properties(unwind_assembly PROPERTIES LINKER_LANGUAGE C)
  unwind_library(jumps jumps.cpp COMPILE -O2)
endif()

target_link_libraries(${test} PRIVATE tested_unwinder)
