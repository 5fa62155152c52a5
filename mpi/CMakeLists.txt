oxbow_add_sources(. EXCEPT transport_nccl.c)
if(OXBOW_HAS_CUDA)
  target_sources(ox_core PRIVATE transport_nccl.c)
  target_include_directories(ox_core SYSTEM PRIVATE ${NCCL_INCLUDE_DIR}
                             ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(ox_core PRIVATE ${NCCL_LIBRARY})
endif()
