#include "matrix/settings.h"

#include <inttypes.h>

#include "base/memory.h"
#include "sssp/analytic.h"

#define DIGEST_WORDS "trips-of-digest-" // for the message of a resumed run that has others
enum { DIGEST_BASE = 16 };

const oxbow_option ox_matrix_options[] = {
    {"matrix", NULL, "Keep only the distances from the sources to the targets, and not their trees",
     0},
    {"targets", "FILE", "For `matrix`: one vertex on each line; by default, the sources",
     OXBOW_IS_PATH},
    {"matrix-targets", "V[,V..]", "The same in a list", OXBOW_IS_LIST | OXBOW_HAS_VERTICES},
    {"matrix-sources", "V[,V..]", "Sources for `matrix` alone; the others then keep their trees",
     OXBOW_IS_LIST | OXBOW_HAS_VERTICES | OXBOW_HAS_SOURCES},
    {"demand", "FILE",
     "For `matrix`: the trips of each pair, in TNTP's form or as source,target,trips; 1 by default",
     OXBOW_IS_PATH},
    {0}};

static ox_status add_all(ox_vertex_list *list, const ox_name *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        OX_TRY(ox_vertex_list_add(list, names[i]));
    return OX_OK;
}

static ox_status sort(ox_vertex_list *list) {
    ox_sort_by_words((uint64_t *)list->names, list->count, 1, 1);
    return ox_vertex_list_drop_repeats(list, &(ox_name){0});
}

static ox_status list_sources(ox_vertex_list *list, const ox_configuration *given) {
    OX_TRY(
        ox_sources_are_for_matrix(given->options)
            ? ox_list_sources(list, given)
            : ox_vertex_list_take(list, given->options, "matrix-sources", "source", given->naming));
    return list->count > 0 ? sort(list)
                           : OX_REFUSE("`matrix` needs sources: give `zones`, `sources` or `sssp`");
}

static ox_status list_targets(ox_matrix_settings *self, const ox_configuration *given) {
    const char *path = ox_options_text(given->options, "targets");
    OX_TRY(ox_vertex_list_take(&self->targets, given->options, "matrix-targets", "target",
                               given->naming));
    if (path != NULL)
        OX_TRY(ox_vertex_list_read(&self->targets, given->comm, path, "matrix-targets",
                                   given->naming));
    if (self->targets.count == 0)
        OX_TRY(add_all(&self->targets, self->sources.names, self->sources.count));
    return sort(&self->targets);
}

// A signature, whose names have guards, has the demand's digest in place of its file.
static ox_status read_demand(ox_matrix_settings *self, const ox_configuration *given) {
    const char *text = ox_options_text(given->options, "demand");
    self->has_demand = text != NULL;
    if (text == NULL)
        return OX_OK;
    if (given->naming->has_guards) {
        self->demand.digest =
            strtoull(text + strnlen(text, strlen(DIGEST_WORDS)), NULL, DIGEST_BASE);
        return OX_OK;
    }
    return ox_demand_load(&self->demand, given->comm, text, given->naming->is_text,
                          (ox_matrix_ends){self->sources.names, self->targets.names,
                                           self->sources.count, self->targets.count,
                                           ox_options_flag(given->options, "reverse")});
}

ox_status ox_matrix_configure(void *settings, const ox_configuration *given) {
    ox_matrix_settings *self = settings;
    if (!ox_options_flag(given->options, "matrix"))
        return ox_options_refuse(given->options, "targets|matrix-targets|matrix-sources|demand",
                                 "needs " OX_OPTION("matrix"));
    OX_TRY(list_sources(&self->sources, given));
    OX_TRY(list_targets(self, given));
    if (self->sources.count > INT32_MAX / self->targets.count)
        return OX_REFUSE("a matrix has fewer than 2^31 pairs, but there are %s sources and %s "
                         "targets; take fewer sources in each run",
                         ox_show_count(self->sources.count).text,
                         ox_show_count(self->targets.count).text);
    return read_demand(self, given);
}

void ox_matrix_release(void *settings, void *basis) {
    ox_matrix_settings *self = settings;
    free(self->sources.names);
    free(self->targets.names);
    ox_changes_free(&self->demand.pairs);
}

void ox_matrix_sign(const void *settings, const ox_naming *naming, ox_text *signature) {
    const ox_matrix_settings *self = settings;
    ox_signature_add_words(signature, "matrix", "true");
    ox_signature_add_names(signature, "matrix-sources", naming, self->sources.names,
                           self->sources.count);
    ox_signature_add_names(signature, "matrix-targets", naming, self->targets.names,
                           self->targets.count);
    if (!self->has_demand)
        return;
    ox_text_add(signature, "demand=" DIGEST_WORDS "%016" PRIx64, self->demand.digest);
    ox_text_add_string(signature, "");
}
