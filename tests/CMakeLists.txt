find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(ox_testing STATIC harness.c oracle.c test_case.c differential.c differential_checks.c
            ../src/cli/launcher.c)
target_include_directories(ox_testing SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_options(ox_testing PUBLIC -Wno-missing-field-initializers)
target_link_libraries(ox_testing PUBLIC ox_core ${CMOCKA_LIBRARY})
foreach(program units oracles faults ranks recovery)
  add_executable(test_${program} test_${program}.c)
  target_link_libraries(test_${program} PRIVATE ox_testing)
endforeach()
target_link_options(test_recovery PRIVATE
                    LINKER:--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign)
add_library(preload_failures MODULE preload_failures.c)
set_target_properties(preload_failures PROPERTIES C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:oxbow>)
target_link_libraries(preload_failures PRIVATE ${CMAKE_DL_LIBS})

if(OXBOW_FUZZ)
  add_executable(fuzz_inputs fuzz_inputs.c)
  target_link_options(fuzz_inputs PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_inputs OBJECT fuzz_inputs.c) # so that the compiler and the linters see it
endif()
target_link_libraries(fuzz_inputs PRIVATE ox_core)

# A test that exits with 77 was skipped. Its labels are its backend, and its kind.
function(oxbow_test kind backend variant)
  set(name ${kind}.${backend}${variant})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/environment.sh ${ARGN})
  set_tests_properties(
    ${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${backend};${kind}" ENVIRONMENT
    "OXBOW=$<TARGET_FILE:oxbow>;BACKEND=${backend};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endfunction()

foreach(backend cpu cuda)
  oxbow_test(units ${backend} "" $<TARGET_FILE:test_units> ${backend})
  foreach(ranks 1 2 3 5)
    oxbow_test(oracles ${backend} .${ranks} -n ${ranks} $<TARGET_FILE:test_oracles> ${backend})
  endforeach()
  foreach(ranks 1 3)
    oxbow_test(faults ${backend} .${ranks} -n ${ranks} $<TARGET_FILE:test_faults> ${backend})
  endforeach()
  oxbow_test(ranks ${backend} .3 -n 3 --nccl $<TARGET_FILE:test_ranks> ${backend})
  foreach(script run cycles betweenness zones labels update_files known_faults partitions checkpoints
                 large_files interruptions failures real_graphs)
    oxbow_test(${script} ${backend} "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/${script}.sh)
  endforeach()
endforeach()
foreach(ranks 2 3)
  oxbow_test(nccl cuda .${ranks} -n ${ranks} --nccl $<TARGET_FILE:test_oracles> cuda brief_*)
endforeach()
foreach(script install manual)
  oxbow_test(${script} cpu "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/${script}.sh ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND})
endforeach()
foreach(ranks 1 2)
  oxbow_test(recovery cpu .${ranks} -n ${ranks} $<TARGET_FILE:test_recovery> cpu)
endforeach()
foreach(script inputs tables attributes graph_formats conversions snippets errors outputs cut_logs generate formats
               kills network study slurm figures)
  oxbow_test(${script} cpu "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/${script}.sh)
endforeach()
oxbow_test(papers cpu "" ${CMAKE_CURRENT_SOURCE_DIR}/cli/papers.sh)
