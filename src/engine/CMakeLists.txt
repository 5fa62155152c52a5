add_library(ox_engine STATIC engine.c history.c ranks.c results.c)
target_link_libraries(ox_engine PUBLIC ox_sssp ox_mosp ox_watch ox_cycles ox_betweenness)
