# The library that `sonde count` injects: the preload, and an observer that starts the translator.
# It links the plug-in, since the loader cannot dlopen yet when the preload's constructor runs.

sonde_sources(sources count)
sonde_preload(sonde-count ${sources})
target_link_libraries(sonde-count PRIVATE sonde-exact)
set_property(TARGET sonde-count APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
