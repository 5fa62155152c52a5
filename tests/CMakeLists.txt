find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(ox_testing STATIC support/harness.c ../src/cli/launcher.c oracles/oracle.c oracles/test_case.c
            oracles/differential.c oracles/differential_checks.c oracles/differential_cycles.c
            oracles/differential_nearest.c oracles/differential_reach.c oracles/event_oracle.c)
target_include_directories(ox_testing SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_options(ox_testing PUBLIC -Wno-missing-field-initializers)
target_link_libraries(ox_testing PUBLIC ox_core ${CMOCKA_LIBRARY})
foreach(source units/test_demand.c units/test_diagnosis.c units/test_units.c
               oracles/test_events.c oracles/test_matrix.c oracles/test_oracles.c
               faults/test_faults.c faults/test_recovery.c ranks/test_ghosts.c ranks/test_ranks.c)
  cmake_path(GET source STEM program)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE ox_testing)
endforeach()
target_link_options(test_recovery PRIVATE
                    LINKER:--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign)
add_executable(test_library library/test_library.c)
target_include_directories(test_library SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_compile_options(test_library PRIVATE -Wno-missing-field-initializers)
target_link_libraries(test_library PRIVATE Oxbow::oxbow MPI::MPI_C HDF5::HDF5 OpenMP::OpenMP_C
                                           Threads::Threads ${CMOCKA_LIBRARY})
if(OXBOW_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(test_library PRIVATE CUDA::cudart_static)
endif()
add_executable(example_closures ../docs/example/closures.c) # so that the linters see it
target_link_libraries(example_closures PRIVATE Oxbow::oxbow)
add_executable(critical_path bench/critical_path.c)
target_link_libraries(critical_path PRIVATE ox_core)
add_executable(plain_temporal bench/plain_temporal.c)
add_library(preload_failures MODULE faults/preload_failures.c)
set_target_properties(preload_failures PROPERTIES C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:oxbow>)
target_link_libraries(preload_failures PRIVATE ${CMAKE_DL_LIBS})
add_subdirectory(fuzz)

# These wait for much of their time, or take long, so they start first.
set(early slurm failures interruptions cut_logs papers study)
# These have ranks that spin, and crawl on a core that another test uses.
set(busy oracles event_oracles matrix_oracles faults recovery real_graphs partitions cycles)
# .ci/run leaves these out under the sanitizers, from which they gain too little for their time there.
set(plain oracles.cpu.2 oracles.cpu.5 event_oracles.cpu.3 matrix_oracles.cpu.3 faults.cpu.3 betweenness closures
          cut_logs cycles failures figures generate install interruptions kills large_files link_maps long_counts
          long_labels manual maps network outputs papers partitions projection python real_graphs removals resuming
          slurm snippets study threads wheel zones)
# It runs these on the CPU only under the sanitizers. They read small files, and mostly start the program.
set(sanitized attributes checkpoints conversions demand_files edited_files events formats graph_formats inputs
              known_faults labels nearest omx reach recovery scenarios sources tables update_files)

# A test that exits with 77 was skipped. Its labels are its backend, its kind, and perhaps "busy", "plain"
# or "sanitized".
function(oxbow_test kind backend variant)
  set(name ${kind}.${backend}${variant})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/environment.sh ${ARGN})
  set_tests_properties(
    ${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${backend};${kind}" ENVIRONMENT
    "OXBOW=$<TARGET_FILE:oxbow>;BACKEND=${backend};MPIEXEC=${MPIEXEC_EXECUTABLE}")
  if(kind IN_LIST early)
    set_property(TEST ${name} PROPERTY COST 1000)
  endif()
  if(kind IN_LIST busy AND NOT variant STREQUAL ".1")
    set_property(TEST ${name} PROPERTY PROCESSORS 4)
    set_property(TEST ${name} APPEND PROPERTY LABELS busy)
  endif()
  if(kind IN_LIST plain OR name IN_LIST plain)
    set_property(TEST ${name} APPEND PROPERTY LABELS plain)
  elseif(kind IN_LIST sanitized AND backend STREQUAL "cpu")
    set_property(TEST ${name} APPEND PROPERTY LABELS sanitized)
  endif()
  if(backend STREQUAL "cuda")
    set_property(TEST ${name} PROPERTY RESOURCE_LOCK gpu)
  endif()
endfunction()

foreach(backend cpu cuda)
  oxbow_test(units ${backend} "" $<TARGET_FILE:test_units> ${backend})
  foreach(ranks 1 2 3 5)
    set(part)
    if((OXBOW_SANITIZE AND ranks GREATER 1) OR (backend STREQUAL "cpu" AND ranks EQUAL 2))
      set(part ${CMAKE_CURRENT_SOURCE_DIR}/support/part.sh brief_*)
    elseif(backend STREQUAL "cpu" AND ranks EQUAL 5)
      set(part ${CMAKE_CURRENT_SOURCE_DIR}/support/part.sh *_weights)
    endif()
    oxbow_test(oracles ${backend} .${ranks} -n ${ranks} ${part} $<TARGET_FILE:test_oracles> ${backend})
  endforeach()
  foreach(ranks 1 3)
    oxbow_test(event_oracles ${backend} .${ranks} -n ${ranks} $<TARGET_FILE:test_events> ${backend})
    oxbow_test(matrix_oracles ${backend} .${ranks} -n ${ranks} $<TARGET_FILE:test_matrix> ${backend})
    oxbow_test(library ${backend} .${ranks} -n ${ranks} $<TARGET_FILE:test_library> ${backend})
    oxbow_test(faults ${backend} .${ranks} -n ${ranks} $<TARGET_FILE:test_faults> ${backend})
  endforeach()
  oxbow_test(ranks ${backend} .3 -n 3 --nccl $<TARGET_FILE:test_ranks> ${backend})
  oxbow_test(ghosts ${backend} .3 -n 3 $<TARGET_FILE:test_ghosts> ${backend})
  foreach(script run replica sources cycles betweenness zones labels update_files known_faults partitions checkpoints
                 large_files interruptions long_counts failures real_graphs python events removals closures nearest
                 scenarios reach doctor)
    oxbow_test(${script} ${backend} "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/${script}.sh)
  endforeach()
endforeach()
# Ranks that share a GPU take turns on it.
set_property(TEST oracles.cuda.2 oracles.cuda.3 oracles.cuda.5 PROPERTY TIMEOUT 2400)
foreach(ranks 2 3)
  oxbow_test(nccl cuda .${ranks} -n ${ranks} --nccl $<TARGET_FILE:test_oracles> cuda brief_*)
endforeach()
oxbow_test(nccl_events cuda .2 -n 2 --nccl $<TARGET_FILE:test_events> cuda brief_*)
foreach(script install manual)
  oxbow_test(${script} cpu "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/${script}.sh ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND})
endforeach()
foreach(ranks 1 2)
  oxbow_test(recovery cpu .${ranks} -n ${ranks} $<TARGET_FILE:test_recovery> cpu)
endforeach()
foreach(script inputs tables attributes graph_formats conversions snippets errors outputs cut_logs generate formats
               ranks_inputs resuming long_labels kills network threads study papers slurm figures wheel maps omx
               link_maps edited_files projection)
  oxbow_test(${script} cpu "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/${script}.sh)
endforeach()
oxbow_test(diagnosis cpu "" $<TARGET_FILE:test_diagnosis> cpu)
oxbow_test(demand_files cpu "" $<TARGET_FILE:test_demand> cpu)
# pip needs the network, and one rank starts no launcher.
set_property(TEST wheel.cpu APPEND PROPERTY ENVIRONMENT OXBOW_NETWORK=shared)
