if(OXBOW_FUZZ)
  add_executable(fuzz_inputs fuzz_inputs.c)
  target_link_options(fuzz_inputs PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_inputs OBJECT fuzz_inputs.c) # so that the compiler and the linters see it
endif()
target_link_libraries(fuzz_inputs PRIVATE ox_core)
