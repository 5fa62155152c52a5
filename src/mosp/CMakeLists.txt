add_library(ox_mosp STATIC mosp.c)
target_link_libraries(ox_mosp PUBLIC ox_sssp)
