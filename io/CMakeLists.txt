oxbow_add_sources(streams outputs hdf5 records tables formats events updates options results maps demand
                  EXCEPT streams/archive.c streams/no_archive.c)
target_link_libraries(ox_core PRIVATE HDF5::HDF5 ZLIB::ZLIB EXPAT::EXPAT)
target_include_directories(ox_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# GCC would store a span's two words and load them as one vector, which stalls on every field.
set_source_files_properties(tables/fields.c TARGET_DIRECTORY ox_core
                            PROPERTIES COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)

# Where GNU libiconv lies beside the other libraries, as with conda, its header hides the C library's.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(ox_core PRIVATE ${ICONV_LIBRARY})
endif()

if(OXBOW_ARCHIVES STREQUAL "ON")
  find_package(LibArchive 3.3.3 REQUIRED)
elseif(NOT OXBOW_ARCHIVES STREQUAL "OFF")
  find_package(LibArchive 3.3.3)
endif()
if(LibArchive_FOUND)
  target_sources(ox_core PRIVATE streams/archive.c)
  target_link_libraries(ox_core PRIVATE LibArchive::LibArchive)
else()
  target_sources(ox_core PRIVATE streams/no_archive.c)
endif()
