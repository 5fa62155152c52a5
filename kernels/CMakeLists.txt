add_library(ox_kernels STATIC device.c scratch.c steps.c
            cpu/backend.c cpu/flood.c cpu/primitives.c cpu/steps.c)
target_link_libraries(ox_kernels PUBLIC ox_base OpenMP::OpenMP_C)

# The CUDA runtime is linked statically, so the program starts where there is no driver.
if(OXBOW_HAS_CUDA)
  target_sources(ox_kernels PRIVATE cuda/backend.cu cuda/flood.cu cuda/primitives.cu cuda/steps.cu)
  target_link_libraries(ox_kernels PUBLIC stdc++)
else()
  target_sources(ox_kernels PRIVATE no_cuda.c)
endif()
