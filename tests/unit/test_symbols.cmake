# The program through which tests/e2e/test_symbols.py asks about chosen addresses.
add_executable(resolve_addresses unit/resolve_addresses.c)
set_target_properties(resolve_addresses PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(resolve_addresses PRIVATE sonde_tool)
add_dependencies(test_symbols resolve_addresses)
