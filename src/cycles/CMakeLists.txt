add_library(ox_cycles STATIC census.c cycles.c finds.c forecast.c waves.c)
target_link_libraries(ox_cycles PUBLIC ox_graph)
