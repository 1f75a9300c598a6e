# The manual pages and the shells' completion, under share/.

set(share ${PROJECT_BINARY_DIR}/share)
set(pages ${share}/man/man1)
set(frame ${CMAKE_CURRENT_SOURCE_DIR}/manual/sonde.1.in)

add_executable(sonde_manual_writer manual/main.c)
set_target_properties(sonde_manual_writer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sonde_manual_writer PRIVATE sonde_tool)

file(MAKE_DIRECTORY ${pages})
add_custom_command(OUTPUT ${pages}/sonde.1 DEPENDS sonde_manual_writer ${frame} VERBATIM
  COMMAND sonde_manual_writer ${frame} ${pages})
add_custom_target(sonde_manual ALL DEPENDS ${pages}/sonde.1)
install(DIRECTORY ${pages} DESTINATION share/man)

function(sonde_completion script folder name)
  configure_file(shells/${script} ${share}/${folder}/${name} COPYONLY)
  install(FILES shells/${script} DESTINATION share/${folder} RENAME ${name})
endfunction()

sonde_completion(bash.sh bash-completion/completions sonde)
sonde_completion(zsh.zsh zsh/site-functions _sonde)
sonde_completion(fish.fish fish/vendor_completions.d sonde.fish)
