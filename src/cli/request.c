#include "cli/request.h"

#include "base/memory.h"
#include "io/tables/fields.h"
#include "mosp/mosp.h"

static const uint64_t DEFAULT_BUDGET = (uint64_t)2 << 30;

// Takes the next item off a list between commas, which quotes may hold. `*at` is NULL after the
// last.
static ox_span next_item(const char **at) {
    const char *begin = *at + strspn(*at, " \t"), *end = begin;
    while (*end == '"') {
        end = strchrnul(end + 1, '"');
        end += *end != '\0';
    }
    end = strchrnul(end, ',');
    *at = *end == ',' ? end + 1 : NULL;
    return ox_trim((ox_span){begin, end});
}

bool ox_request_has_labels(const ox_options *options) {
    static const char *const names[] = {"sssp", "mosp"};
    for (size_t i = 0; i < OX_COUNT_OF(names); i++) {
        for (const char *at = ox_options_text(options, names[i]); at != NULL;) {
            const ox_span item = next_item(&at);
            if (strspn(item.begin, "0123456789+-.\"") < ox_span_length(item))
                return true;
        }
    }
    return false;
}

// The names between an option's commas, with room for one more. The caller frees them.
static ox_status read_list(const ox_options *options, const char *name, ox_naming *naming,
                           ox_name **list, size_t *count) {
    const ox_setting *setting = ox_options_setting(options, name);
    const char *at = setting != NULL ? setting->value : NULL;
    OX_NEW(*list, at != NULL ? strlen(at) + 1 : 1);
    for (*count = 0; at != NULL; ++*count) {
        const ox_status status = ox_naming_parse(naming, next_item(&at), &(*list)[*count]);
        OX_TRY(status == OX_BAD_INPUT ? ox_options_blame(options, setting) : status);
    }
    return OX_OK;
}

static ox_status blame(const ox_options *options, const char *name) {
    return ox_options_blame(options, ox_options_setting(options, name));
}

static size_t place_among(const ox_name *names, size_t count, ox_name name) {
    size_t place = 0;
    while (place < count && names[place] != name)
        place++;
    return place;
}

// The source of multi-objective paths is a source of shortest paths too.
static ox_status read_sources(ox_request *request, const ox_options *options, ox_naming *naming) {
    ox_name *sources = NULL, mosp = OX_NO_NAME;
    size_t *count = &request->source_count;
    const ox_status status = read_list(options, "sssp", naming, &sources, count);
    request->sources = sources;
    OX_TRY(status);
    for (size_t i = 0; i < *count; i++) {
        if (place_among(sources, i, sources[i]) < i) {
            ox_set_message("source %s is listed twice", ox_naming_show(naming, sources[i]).text);
            return blame(options, "sssp");
        }
    }
    OX_TRY(ox_options_name(options, "mosp", naming, &mosp));
    request->wants_mosp = mosp != OX_NO_NAME;
    request->mosp_source = place_among(sources, *count, mosp);
    if (request->wants_mosp && request->mosp_source == *count)
        sources[(*count)++] = mosp;
    return OX_OK;
}

static ox_status take_preferences(ox_request *request, const ox_name *numbers, size_t count) {
    if (!request->wants_mosp)
        return OX_REFUSE("they are for --mosp, which is not given");
    if (count > OX_MAX_OBJECTIVES)
        return OX_REFUSE("there are at most %d objectives", OX_MAX_OBJECTIVES);
    for (size_t k = 0; k < count; k++) {
        if (numbers[k] == 0)
            return OX_REFUSE("they are whole numbers from 1, and 1 is the most important");
        request->preferences[request->preference_count++] = (uint64_t)numbers[k];
    }
    uint64_t scale;
    return ox_mosp_scale(request->preferences, count, &scale);
}

static ox_status read_preferences(ox_request *request, const ox_options *options) {
    ox_name *numbers = NULL;
    size_t count = 0;
    ox_status status = read_list(options, "preferences", &(ox_naming){0}, &numbers, &count);
    if (status == OX_BAD_INPUT) {
        ox_set_message("'%s' is not a list of whole numbers from 1",
                       ox_options_text(options, "preferences"));
        status = blame(options, "preferences");
    }
    if (status == OX_OK && count > 0 && take_preferences(request, numbers, count) != OX_OK)
        status = blame(options, "preferences");
    free(numbers);
    return status;
}

static ox_status read_watched(ox_request *request, const ox_options *options, ox_naming *naming) {
    const char *text = ox_options_text(options, "watch");
    if (text != NULL && request->source_count == 0) {
        ox_set_message("there are no paths to watch without --sssp or --mosp");
        return blame(options, "watch");
    }
    request->watches_all = text != NULL && ox_spans_match(ox_span_of(text), ox_span_of("all")) &&
                           (!naming->is_text || strcmp(text, "all") == 0);
    if (request->watches_all)
        return OX_OK;
    ox_name *names = NULL;
    size_t count = 0;
    const ox_status status = read_list(options, "watch", naming, &names, &count);
    request->watched = names;
    OX_TRY(status);
    qsort(names, count, sizeof *names, ox_by_word);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || names[i] != names[request->watched_count - 1])
            names[request->watched_count++] = names[i];
    return OX_OK;
}

static ox_status read_betweenness(ox_request *request, const ox_options *options) {
    const char *text = ox_options_text(options, "betweenness");
    request->seed = 1;
    OX_TRY(ox_options_number(options, "seed", 0, INT64_MAX, &request->seed));
    if (text != NULL && ox_spans_match(ox_span_of(text), ox_span_of("all"))) {
        request->betweenness_sources = UINT64_MAX;
    } else if (ox_options_number(options, "betweenness", 1, INT64_MAX,
                                 &request->betweenness_sources) != OX_OK) {
        ox_set_message("'%s' is neither 'all' nor a number of sources from 1", text);
        return blame(options, "betweenness");
    }
    return OX_OK;
}

ox_status ox_request_read(ox_request *request, const ox_options *options, ox_naming *naming) {
    uint64_t longest = 0;
    *request = (ox_request){.strategy = (ox_strategy)ox_options_choice(options, "strategy"),
                            .memory_budget = DEFAULT_BUDGET};
    OX_TRY(ox_options_number(options, "cycles", 2, OX_MAX_CYCLE_LENGTH, &longest));
    request->longest_cycle = (uint32_t)longest;
    OX_TRY(ox_options_size(options, "memory-budget", &request->memory_budget));
    OX_TRY(read_sources(request, options, naming));
    OX_TRY(read_preferences(request, options));
    OX_TRY(read_betweenness(request, options));
    return read_watched(request, options, naming);
}

void ox_request_free(ox_request *request) {
    free((void *)request->sources);
    free((void *)request->watched);
    *request = (ox_request){0};
}
