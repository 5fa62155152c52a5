#include "api/options.h"

static const uint64_t USUAL_BUDGET = (uint64_t)2 << 30;

const oxbow_option ox_input_options[] = {
    {"undirected", NULL, "Every edge and every change applies in both directions", 0},
    {"directed", NULL, "Changes are one-way, even in a graph whose file says that it is undirected",
     0},
    {"format", OX_FORMAT_CHOICES,
     "The graph's format; by default, told from its content and its name", 0},
    {"columns", "LIST",
     "Roles (source, target, weight, reverse, direction, time, skip): in order, or as role=NAME",
     OXBOW_IS_LIST},
    {"weights", "FILE", "Add the weights of a second file with the same edges", OXBOW_IS_PATH},
    {"header", OX_HEADER_CHOICES, "Whether an edge list's first row names its columns", 0},
    {"skip-lines", "N", "Pass over the graph's first N lines", 0},
    {"names", OX_NAMES_CHOICES, "Whether vertices are whole numbers or text labels", 0},
    {"merge", OX_MERGE_CHOICES,
     "What repeated edges leave of each weight; min by default. best keeps one whole line", 0},
    {"through-zones", NULL, "Let paths pass through the zones of a TNTP network", 0},
    {"time-unit", OX_TIME_UNIT_CHOICES,
     "What times that are numbers count; day is from 1899-12-30, as in spreadsheets", 0},
    {0}};

const oxbow_option ox_engine_options[] = {
    {"partition", OX_PARTITION_CHOICES, "How vertices go to ranks; auto chooses by the graph", 0},
    {"strategy", "auto|incremental|recompute", "auto takes the cheaper, batch by batch", 0},
    {"verify", NULL, "Check every batch against a computation from scratch", 0},
    {"memory-budget", "SIZE", "Scratch on each rank for work that can be split; 2G by default", 0},
    {0}};

const oxbow_option ox_selection_options[] = {
    {"source", "V", "The paths from this source; by default, the first", 0},
    {"objective", "I|NAME", "And for this objective, by its number or its name; by default, 0", 0},
    {0}};

// It stands for the groups of all the analytics.
static const oxbow_option analytics[] = {{0}};

static const struct {
    const char *name;
    const oxbow_option *groups[6];
} functions[] = {
    {"graph_from_edges", {ox_edges_options, ox_engine_options}},
    {"graph_read", {ox_input_options, ox_engine_options}},
    {"graph_load", {ox_engine_options}},
    {"analytic_attach", {analytics}},
    {"graph_table", {ox_selection_options}},
    {"graph_look_up", {ox_selection_options}},
    {"graph_path", {ox_selection_options}},
    {"table_read", {ox_selection_options}},
    {"run", {ox_run_input_options, analytics, ox_run_options, ox_engine_options, ox_input_options}},
    {"convert", {ox_input_options, ox_convert_options}},
    {"generate_graph", {ox_generate_graph_options}},
    {"generate_updates", {ox_generate_updates_options, ox_input_options}},
    {"info", {ox_info_options, ox_input_options}},
    {"doctor", {ox_doctor_options}},
    {"export", {ox_selection_options, ox_export_options}},
    {"path", {ox_path_options, ox_selection_options}}};

_Static_assert(OX_COUNT_OF(functions[0].groups) + OX_ANALYTICS <=
                   OX_COUNT_OF(((ox_option_groups){0}).of),
               "every function's groups must fit");

static ox_option_groups groups_of(const char *function) {
    ox_option_groups groups = {0};
    size_t count = 0;
    for (size_t i = 0; i < OX_COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, function) != 0)
            continue;
        for (const oxbow_option *const *group = functions[i].groups; *group != NULL; group++)
            for (size_t k = 0; k < (*group == analytics ? OX_ANALYTICS : 1); k++)
                groups.of[count++] = *group == analytics ? ox_analytics[k]->options : *group;
    }
    return groups;
}

const oxbow_option *oxbow_options(const char *function, size_t group) {
    const ox_option_groups groups = groups_of(function);
    return group < OX_COUNT_OF(groups.of) ? groups.of[group] : NULL;
}

ox_status ox_options_of(const char *function, const oxbow_setting *settings, ox_options *options) {
    return ox_options_open(options, groups_of(function), settings);
}

// A setting from no file overrides the opposite one from a file.
static ox_status read_direction(const ox_options *options, ox_input *input) {
    input->undirected = ox_options_flag(options, "undirected");
    input->directed = ox_options_flag(options, "directed");
    if (!input->undirected || !input->directed)
        return OX_OK;
    input->undirected = ox_options_setting(options, "undirected")->file == NULL;
    input->directed = ox_options_setting(options, "directed")->file == NULL;
    return input->undirected != input->directed
               ? OX_OK
               : OX_REFUSE("choose one of `undirected` and `directed`");
}

ox_status ox_read_input_options(const ox_options *options, ox_input *input) {
    *input = (ox_input){.format = (ox_format)ox_options_choice(options, "format"),
                        .columns = ox_options_text(options, "columns"),
                        .weights = ox_options_text(options, "weights"),
                        .header = (ox_header_choice)ox_options_choice(options, "header"),
                        .names = (ox_names_choice)ox_options_choice(options, "names"),
                        .merge = (ox_merge)ox_options_choice(options, "merge"),
                        .through_zones = ox_options_flag(options, "through-zones")};
    if (ox_options_text(options, "time-unit") != NULL)
        input->time_unit = (ox_time_unit)(OX_TIME_UNIT_S + ox_options_choice(options, "time-unit"));
    OX_TRY(read_direction(options, input));
    return ox_options_number(options, "skip-lines", 0, INT64_MAX, &input->skip_lines);
}

void ox_sign_input_options(const ox_options *options, const ox_input *input, ox_text *signature) {
    if (input->undirected || input->directed)
        ox_text_add_string(signature, input->undirected ? "undirected" : "directed");
    static const char *const choices[] = {"format", "header", "names", "merge"};
    for (size_t i = 0; i < OX_COUNT_OF(choices); i++)
        if (ox_options_choice(options, choices[i]) != 0)
            ox_signature_add_words(signature, choices[i], ox_options_text(options, choices[i]));
    if (input->through_zones)
        ox_text_add_string(signature, "through-zones");
    if (input->weights != NULL)
        ox_text_add_string(signature, "weights");
    if (input->columns != NULL)
        ox_signature_add_words(signature, "columns", input->columns);
    ox_signature_add_number(signature, "skip-lines", input->skip_lines, 0);
}

ox_device_choice ox_device_by_options(const ox_context *context, const ox_options *options) {
    ox_device_choice device = ox_context_device(context);
    if (ox_options_text(options, "backend") != NULL)
        device.backend = (ox_backend_choice)ox_options_choice(options, "backend");
    return device;
}

ox_status ox_read_engine_options(const ox_options *options, ox_request *request,
                                 ox_partition_choice *partition) {
    *partition = (ox_partition_choice)ox_options_choice(options, "partition");
    request->strategy = (ox_strategy)ox_options_choice(options, "strategy");
    request->memory_budget = USUAL_BUDGET;
    return ox_options_size(options, "memory-budget", &request->memory_budget);
}

ox_status ox_read_selection(const ox_options *options, const ox_objectives *objectives,
                            ox_naming *naming, ox_selection *selection) {
    const char *objective = ox_options_text(options, "objective");
    *selection =
        (ox_selection){.source = OX_NO_NAME, .has_objective = objective != NULL, .typed = naming};
    if (objective != NULL &&
        ox_objective_parse(objectives, objective, &selection->objective) != OX_OK)
        return ox_options_blame(options, "objective");
    return ox_options_name(options, "source", naming, &selection->source);
}

ox_status ox_open_graph_by_options(ox_job *job, const ox_options *options, const char *path,
                                   ox_weight_use weight_use, bool for_replay) {
    ox_input input;
    OX_TRY(ox_read_input_options(options, &input));
    input.path = path;
    input.for_replay = for_replay;
    input.weight_use = weight_use;
    return ox_job_open(job, &input);
}
