# The package and its two commands. They lie in share/oxbow as in the source tree, beside slurm/.
include(GNUInstallDirs)
set(commands oxbow-study oxbow-plot)
set(place oxbow/src/python)
install(DIRECTORY oxbow DESTINATION ${CMAKE_INSTALL_DATADIR}/${place} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS ${commands} DESTINATION ${CMAKE_INSTALL_DATADIR}/${place})

# A wheel has these inside the package. It cannot hold links, so there the library has one name.
if(SKBUILD)
  set_property(TARGET oxbow_library PROPERTY VERSION)
  set_property(TARGET oxbow_library PROPERTY SOVERSION)
  install(TARGETS oxbow oxbow_library COMPONENT wheel)
  install(FILES ../include/oxbow.h TYPE INCLUDE COMPONENT wheel)
endif()

# install_link(FOLDER NAME TARGET): a symbolic link in that folder of the prefix.
function(install_link folder name target)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

# Links to the commands lie beside the program, in the build folder too.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATADIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE bin_to_data)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(name ${commands})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
  install_link(${CMAKE_INSTALL_BINDIR} ${name} ${bin_to_data}/${place}/${name})
  install_link(${CMAKE_INSTALL_DATADIR}/bash-completion/completions ${name} oxbow)
endforeach()
