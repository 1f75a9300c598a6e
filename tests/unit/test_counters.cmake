file(GLOB_RECURSE counter_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/counters/*.c)
set(core ${PROJECT_SOURCE_DIR}/src/runtime/core)
target_sources(test_counters PRIVATE
  ${counter_sources} ${core}/clock.c ${core}/translation.c unit/counters/pmu.c)
target_compile_options(test_counters PRIVATE
  -include ${CMAKE_CURRENT_SOURCE_DIR}/unit/counters/stand_in.h)
