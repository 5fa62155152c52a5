add_library(ox_generate STATIC batches.c graphs.c replay.c sample.c search.c)
target_link_libraries(ox_generate PUBLIC ox_graph)
