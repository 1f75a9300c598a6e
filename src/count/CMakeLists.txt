# The library that `sonde count` injects: the preload, and an observer that starts the translator.
# It links the plug-in, since the loader cannot dlopen yet when the preload's constructor runs.

sonde_sources(sources count)
sonde_preload(sonde-count ${sources})
target_link_libraries(sonde-count PRIVATE sonde-exact)
set_target_properties(sonde-count PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
# An RPATH, unlike a RUNPATH, wins over the program's LD_LIBRARY_PATH.
target_link_options(sonde-count PRIVATE LINKER:--disable-new-dtags)
