add_library(ox_io STATIC changes.c edge_list.c fields.c files.c h5.c h5_common.c h5_graph.c
            h5_read.c layout.c ledger.c lock.c path_tables.c prefetch.c stream.c tables.c text_graph.c updates.c)
target_link_libraries(ox_io PUBLIC ox_mpi Threads::Threads PRIVATE HDF5::HDF5 ZLIB::ZLIB)
target_include_directories(ox_io SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
