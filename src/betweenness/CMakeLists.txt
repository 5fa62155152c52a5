add_library(ox_betweenness STATIC betweenness.c scores.c searches.c sliced.c)
target_link_libraries(ox_betweenness PUBLIC ox_graph)
