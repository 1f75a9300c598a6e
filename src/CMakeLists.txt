add_subdirectory(runtime)
add_subdirectory(preload)
add_subdirectory(tool)
