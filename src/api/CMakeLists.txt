# liboxbow, and what other builds need to find it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

oxbow_add_sources(.)

# It is all of ox_core. Until release 1, each minor release may change its interface.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int ox_nothing;\n")
add_library(oxbow_library SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
add_library(Oxbow::oxbow ALIAS oxbow_library)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(
  oxbow_library PROPERTIES OUTPUT_NAME oxbow EXPORT_NAME oxbow VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(oxbow_library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ox_core>)
target_link_options(oxbow_library PRIVATE LINKER:--version-script=${exports})
target_include_directories(oxbow_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>)

# The build folder is laid out as a prefix, where the Python package finds the library and its header.
configure_file(../include/oxbow.h ${PROJECT_BINARY_DIR}/include/oxbow.h COPYONLY)

install(TARGETS oxbow_library EXPORT Oxbow INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/ TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Oxbow)
install(EXPORT Oxbow NAMESPACE Oxbow:: FILE OxbowConfig.cmake DESTINATION ${package})
write_basic_package_version_file(OxbowConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/OxbowConfigVersion.cmake DESTINATION ${package})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
configure_file(oxbow.pc.in oxbow.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/oxbow.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
