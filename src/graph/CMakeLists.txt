add_library(ox_graph STATIC batch.c directory.c graph.c patch.c patch_build.c rows.c save.c survey.c sweep.c)
target_link_libraries(ox_graph PUBLIC ox_io)
