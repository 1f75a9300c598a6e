# The sonde command. All but main() is a library, which the unit tests link too.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(TOOL_DEPS REQUIRED IMPORTED_TARGET libdw libelf sqlite3 libzstd libdeflate
  liblzma)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)

sonde_sources(sources common tool)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")

set(page ${CMAKE_CURRENT_SOURCE_DIR}/export/page)
set(embed_page ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT html_shell.c DEPENDS ${page_files} ${embed_page} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${page} -DOUTPUT=html_shell.c -P ${embed_page})

# These add and subtract signed figures throughout, and a wrong file can hold any figure.
sonde_sources(subtracting tool/diff)
set_source_files_properties(${subtracting} PROPERTIES COMPILE_OPTIONS -fwrapv)

add_library(sonde_tool STATIC ${sources} html_shell.c)
# libstdc++ is for __cxa_demangle alone.
target_link_libraries(sonde_tool PUBLIC
  sonde_outside PkgConfig::TOOL_DEPS ${ZYDIS_LIBRARY} Threads::Threads stdc++ m)

add_executable(sonde_command cli/main.c)
set_target_properties(sonde_command PROPERTIES OUTPUT_NAME sonde)
target_link_libraries(sonde_command PRIVATE sonde_tool)
install(TARGETS sonde_command RUNTIME DESTINATION bin)

add_executable(signal-witness launch/witness/main.c)
set_target_properties(signal-witness PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde)
target_link_libraries(signal-witness PRIVATE sonde_settings)
install(TARGETS signal-witness RUNTIME DESTINATION lib/sonde)
add_dependencies(sonde_command signal-witness)

add_subdirectory(cli)
