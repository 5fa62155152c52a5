add_library(ox_sssp STATIC forest.c horizon.c pass.c prune.c restore.c shortest.c sssp.c)
target_link_libraries(ox_sssp PUBLIC ox_graph)
