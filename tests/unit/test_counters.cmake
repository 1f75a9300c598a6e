file(GLOB_RECURSE counter_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/counters/*.c)
target_sources(test_counters PRIVATE
  ${counter_sources} ${PROJECT_SOURCE_DIR}/src/runtime/core/clock.c
  ${PROJECT_SOURCE_DIR}/src/runtime/core/kernel_file.c ${PROJECT_SOURCE_DIR}/src/runtime/core/aside.c
  ${PROJECT_SOURCE_DIR}/src/runtime/core/objects.c ${PROJECT_SOURCE_DIR}/src/runtime/unwind/memory.c
  ${PROJECT_SOURCE_DIR}/src/runtime/core/translation.c unit/counters/pmu.c)
target_compile_options(test_counters PRIVATE
  -include ${CMAKE_CURRENT_SOURCE_DIR}/unit/counters/stand_in.h)
