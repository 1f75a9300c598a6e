find_package(Threads REQUIRED)
target_link_libraries(region_cost PRIVATE sonde Threads::Threads)
