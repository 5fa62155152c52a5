add_library(ox_watch STATIC watch.c)
target_link_libraries(ox_watch PUBLIC ox_sssp)
