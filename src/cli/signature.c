#include "cli/signature.h"

#include <ctype.h>
#include <inttypes.h>

enum { SHOWN_LETTERS = 80 }; // of one term in a message

static void add_numbers(ox_text *terms, const char *name, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        ox_text_add(terms, "%s%c%" PRIu64, i == 0 ? name : "", i == 0 ? '=' : ',', numbers[i]);
    if (count > 0)
        ox_text_add_string(terms, "");
}

static void add_names(ox_text *terms, const char *name, const ox_naming *naming,
                      const ox_name *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ox_text_add(terms, "%s%c", i == 0 ? name : "", i == 0 ? '=' : ',');
        ox_text_add_name(terms, &naming->mentioned, names[i], ',');
    }
    if (count > 0)
        ox_text_add_string(terms, "");
}

static void add_unless_zero(ox_text *terms, const char *name, uint64_t number) {
    add_numbers(terms, name, &number, number != 0);
}

static void add_words(ox_text *terms, const char *name, const char *words) {
    ox_text_add(terms, "%s=", name);
    for (; *words != '\0'; words++)
        if (*words != ' ')
            ox_text_add(terms, "%c", tolower((unsigned char)*words));
    ox_text_add_string(terms, "");
}

static void add_analytics(ox_text *terms, const ox_request *request, const ox_naming *naming) {
    const ox_name *sources = request->sources;
    bool has_preferences = false;
    for (size_t k = 0; k < request->preference_count; k++)
        has_preferences |= request->preferences[k] != 1;
    const bool is_implied = request->wants_mosp && request->source_count == 1;
    add_names(terms, "sssp", naming, sources, is_implied ? 0 : request->source_count);
    add_names(terms, "mosp", naming, sources + request->mosp_source, request->wants_mosp);
    add_numbers(terms, "preferences", request->preferences,
                has_preferences ? request->preference_count : 0);
    add_names(terms, "watch", naming, request->watched, request->watched_count);
    if (request->watches_all)
        add_words(terms, "watch", "all");
    add_unless_zero(terms, "cycles", request->longest_cycle);
    const bool samples = request->betweenness_sources != UINT64_MAX;
    if (!samples)
        add_words(terms, "betweenness", "all");
    add_unless_zero(terms, "betweenness", samples ? request->betweenness_sources : 0);
    add_numbers(terms, "seed", &request->seed,
                samples && request->betweenness_sources > 0 && request->seed != 1);
}

ox_status ox_terms_list(const ox_job *job, const ox_request *request, uint64_t batch_size,
                        bool counts_zones, ox_text *terms) {
    const ox_options *options = job->options;
    ox_input input;
    OX_TRY(ox_read_input_options(options, &input));
    if (input.undirected || input.directed)
        ox_text_add_string(terms, input.undirected ? "undirected" : "directed");
    static const char *const choices[] = {"format", "header", "names", "merge"};
    for (size_t i = 0; i < OX_COUNT_OF(choices); i++)
        if (ox_options_choice(options, choices[i]) != 0)
            add_words(terms, choices[i], ox_options_text(options, choices[i]));
    if (input.through_zones && counts_zones)
        ox_text_add_string(terms, "through-zones");
    if (input.weights != NULL)
        ox_text_add_string(terms, "weights");
    if (input.columns != NULL)
        add_words(terms, "columns", input.columns);
    add_unless_zero(terms, "skip-lines", input.skip_lines);
    add_unless_zero(terms, "batch-size", batch_size);
    add_analytics(terms, request, &job->naming);
    return terms->status;
}

// The term with the same name as `term`, or NULL.
static const char *counterpart(const ox_text *terms, const char *term) {
    const size_t length = strcspn(term, "=");
    OX_EACH_STRING (other, terms)
        if (strcspn(other, "=") == length && strncmp(other, term, length) == 0)
            return other;
    return NULL;
}

// Appends each of `terms` that differs from `others`, and each that it lacks.
static void tell(const ox_text *terms, const ox_text *others) {
    const char *separator = " ";
    OX_EACH_STRING (term, terms) {
        const char *other = counterpart(others, term);
        if (other != NULL && strcmp(other, term) == 0)
            continue;
        ox_set_message("%s%s--%.*s%s", ox_message(), separator, SHOWN_LETTERS, term,
                       strlen(term) > SHOWN_LETTERS ? "..." : "");
        separator = " and ";
    }
    OX_EACH_STRING (other, others) {
        if (counterpart(terms, other) != NULL)
            continue;
        ox_set_message("%s%sno --%.*s", ox_message(), separator, (int)strcspn(other, "="), other);
        separator = " and ";
    }
}

static bool are_all_in(const ox_text *terms, const ox_text *others) {
    OX_EACH_STRING (term, terms) {
        const char *other = counterpart(others, term);
        if (other == NULL || strcmp(other, term) != 0)
            return false;
    }
    return true;
}

ox_status ox_terms_compare(const ox_text *terms, const ox_text *stored, const char *path) {
    if (are_all_in(terms, stored) && are_all_in(stored, terms))
        return OX_OK;
    ox_set_message("%s was made with", path);
    tell(stored, terms);
    ox_set_message("%s, but this run has", ox_message());
    tell(terms, stored);
    return OX_REFUSE("%s. Give the same options, or start a new study with --graph %s",
                     ox_message(), path);
}
