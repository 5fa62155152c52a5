add_executable(oxbow agreement.c commands.c help.c launcher.c log.c main.c relay.c settings.c study.c watchdog.c)
target_include_directories(oxbow SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(oxbow PRIVATE Oxbow::oxbow MPI::MPI_C Threads::Threads ${YAML_LIBRARY})
