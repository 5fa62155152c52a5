add_library(ox_graph STATIC arrange.c batch.c blocks.c clusters.c directory.c graph.c halo.c host_rows.c load.c partition.c patch.c
            patch_build.c quotient.c registry.c rows.c renumber.c replica.c stored.c save.c save_text.c strict.c survey.c sweep.c)
target_link_libraries(ox_graph PUBLIC ox_io)
