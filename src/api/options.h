// The options of the public functions, and reading those that several share.
#ifndef OX_API_OPTIONS_H
#define OX_API_OPTIONS_H

#include "engine/job.h"
#include "engine/request.h"

// Each function's own are declared beside it.
extern const oxbow_option ox_input_options[], ox_engine_options[], ox_edges_options[],
    ox_selection_options[], ox_run_input_options[], ox_run_options[], ox_convert_options[],
    ox_generate_graph_options[], ox_generate_updates_options[], ox_info_options[],
    ox_doctor_options[], ox_export_options[], ox_path_options[];

// Checks the settings of a function, by its name without "oxbow_".
ox_status ox_options_of(const char *function, const oxbow_setting *settings, ox_options *options);

// Fills all of `input` that ox_input_options set, and zeroes the rest.
ox_status ox_read_input_options(const ox_options *options, ox_input *input);
// Opens the graph at a path by them.
ox_status ox_open_graph_by_options(ox_job *job, const ox_options *options, const char *path,
                                   ox_weight_use weight_use, bool for_replay);
// Appends their terms to a signature.
void ox_sign_input_options(const ox_options *options, const ox_input *input, ox_text *signature);

// The context's device, unless the option `backend` says otherwise.
ox_device_choice ox_device_by_options(const ox_context *context, const ox_options *options);
// Reads ox_engine_options.
ox_status ox_read_engine_options(const ox_options *options, ox_request *request,
                                 ox_partition_choice *partition);
// Reads ox_selection_options. The naming notes what was typed, and must outlive the selection.
ox_status ox_read_selection(const ox_options *options, const ox_objectives *objectives,
                            ox_naming *naming, ox_selection *selection);

#endif
