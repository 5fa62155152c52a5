add_library(ox_kernels STATIC device.c scratch.c steps.c
            cpu/backend.c cpu/flood.c cpu/heavy.c cpu/primitives.c cpu/sort_row.c cpu/steps.c)
target_link_libraries(ox_kernels PUBLIC ox_base OpenMP::OpenMP_C)

# Counting in bit matrices is mostly counting bits, for which x86 has an instruction.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mpopcnt OXBOW_HAS_POPCNT)
if(OXBOW_HAS_POPCNT)
  set_source_files_properties(cpu/heavy.c PROPERTIES COMPILE_OPTIONS -mpopcnt)
endif()

# The CUDA runtime is linked statically, so the program starts where there is no driver.
if(OXBOW_HAS_CUDA)
  target_sources(ox_kernels PRIVATE cuda/backend.cu cuda/flood.cu cuda/heavy.cu
                 cuda/primitives.cu cuda/steps.cu)
  target_link_libraries(ox_kernels PUBLIC stdc++)
else()
  target_sources(ox_kernels PRIVATE no_cuda.c)
endif()
