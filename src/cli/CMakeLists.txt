add_executable(oxbow main.c job.c monitor.c options.c progress.c request.c study.c command_convert.c command_doctor.c
               command_export.c command_generate.c command_info.c command_run.c)
target_include_directories(oxbow SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(oxbow PRIVATE ox_engine ox_generate ${YAML_LIBRARY})
