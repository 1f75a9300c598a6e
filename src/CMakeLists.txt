add_subdirectory(runtime)
add_subdirectory(preload)
add_subdirectory(compat/gptl)
add_subdirectory(tool)
