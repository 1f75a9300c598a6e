include(unit/unwind/libraries.cmake)
# The trap flag must not be set inside a sanitizer's code, which may block the trap's signal.
target_compile_options(${test} PRIVATE -fno-sanitize=all)
