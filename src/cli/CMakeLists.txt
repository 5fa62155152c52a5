add_library(ox_cli STATIC checkpoint.c graph_output.c incomplete.c job.c monitor.c options.c progress.c request.c
            run_batches.c run_inputs.c run_output.c signals.c state_file.c study.c signature.c update_list.c
            watchdog.c
            command_convert.c command_doctor.c command_export.c command_generate.c command_info.c command_run.c)
target_include_directories(ox_cli SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(ox_cli PUBLIC ox_core PRIVATE ${YAML_LIBRARY})

add_executable(oxbow main.c)
target_link_libraries(oxbow PRIVATE ox_cli)
