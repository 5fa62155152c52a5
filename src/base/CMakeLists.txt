set(version_file ${CMAKE_CURRENT_BINARY_DIR}/version.c)
add_custom_target(
  ox_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUT=${version_file}
          -DVERSION=${PROJECT_VERSION}
          "-DBUILD=${CMAKE_BUILD_TYPE}, ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, ${OXBOW_CUDA_NOTE}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake
  BYPRODUCTS ${version_file}
  VERBATIM)

oxbow_add_sources(.)
add_library(ox_version_object OBJECT ${version_file})
add_dependencies(ox_version_object ox_version)
target_sources(ox_core PRIVATE $<TARGET_OBJECTS:ox_version_object>)
