target_link_libraries(test_weights PRIVATE sonde-exact)
