#include "betweenness/scores.h"

#include "base/memory.h"
#include "graph/stored.h"
#include "kernels/betweenness/kernels.h"

enum { TOP = 5 }; // vertices in the summary

static const char VERTICES[] = "betweenness/vertex", TOTALS[] = "resume/betweenness";

static ox_tasks_work work_of(const ox_scores *scores) {
    return (ox_tasks_work){.local = scores->graph->local, .totals = scores->totals};
}

static bool is_sampled(const ox_scores *scores) {
    return scores->candidates > scores->wanted;
}

static uint64_t sources_of(const ox_scores *scores) {
    return is_sampled(scores) ? scores->wanted : scores->vertices;
}

ox_status ox_scores_digest(void *state, uint64_t *digest) {
    const ox_scores *scores = state;
    ox_device *device = scores->graph->device;
    const ox_frame frame = ox_scratch_frame(device);
    const ox_tasks_work work = work_of(scores);
    uint64_t *tally = ox_scratch_tally(device);
    OX_LAUNCH(device, betweenness_digest, &work, .count = work.local.id_map.count, .tally = tally);
    OX_TRY(ox_device_read(device, digest, tally, sizeof *digest));
    ox_scratch_release(device, frame);
    return ox_comm_allreduce(scores->graph->network->comm, digest, 1, 0);
}

static void list_totals(void *scores, ox_records records) {
    ox_tasks_work work = work_of(scores);
    work.records = records;
    OX_LAUNCH(((ox_scores *)scores)->graph->device, betweenness_list, &work,
              .count = records.count);
}

static ox_status sweep_totals(ox_scores *scores, ox_listing_sink *sink, void *context) {
    return ox_graph_list(scores->graph, &(ox_listing){.words = 1 + OX_TOTAL_WORDS,
                                                      .fill = list_totals,
                                                      .fill_context = scores,
                                                      .sink = sink,
                                                      .sink_context = context});
}

void ox_scores_fill(const void *state, const ox_selection *selection, ox_records records) {
    const ox_scores *scores = state;
    const double scale =
        is_sampled(scores) ? (double)scores->candidates / (double)scores->wanted : 1;
    ox_tasks_work work = work_of(scores);
    work.records = records;
    work.scale = scores->graph->undirected ? scale / 2 : scale;
    OX_LAUNCH(scores->graph->device, betweenness_score, &work, .count = records.count);
}

static void list_scores(void *scores, ox_records records) {
    ox_scores_fill(scores, NULL, records);
}

// Names and scores, the highest first and then the lowest name. Unused places have a score of 0.
typedef struct {
    uint64_t pairs[TOP + 1][2];
} leaders;

static ox_status consider(void *context, const ox_listed *part) {
    uint64_t(*pairs)[2] = ((leaders *)context)->pairs;
    for (const uint64_t *pair = part->records; pair < part->records + 2 * part->count; pair += 2) {
        size_t place = TOP;
        for (; place > 0 && (pair[1] > pairs[place - 1][1] ||
                             (pair[1] == pairs[place - 1][1] && pair[0] < pairs[place - 1][0]));
             place--)
            memcpy(pairs[place], pairs[place - 1], sizeof *pairs);
        memcpy(pairs[place], pair, sizeof *pairs);
    }
    return OX_OK;
}

static ox_status describe(ox_scores *scores, ox_label_set *labels, ox_text *summary) {
    ox_comm *comm = scores->graph->network->comm;
    leaders mine = {0}, top = {0};
    ox_gathered all;
    OX_TRY(ox_graph_list(scores->graph, &(ox_listing){.words = 2,
                                                      .fill = list_scores,
                                                      .fill_context = scores,
                                                      .sink = consider,
                                                      .sink_context = &mine}));
    OX_TRY(ox_comm_allgatherv(comm, mine.pairs, TOP * sizeof *mine.pairs, &all));
    consider(&top, &(ox_listed){.records = all.data, .count = TOP * (size_t)comm->ranks});
    free(all.data);
    OX_TRY(ox_naming_fetch(comm, scores->graph->naming, (ox_records){top.pairs[0], TOP, 2}, 1,
                           labels));
    ox_text_add(summary, "Between   from %s%s sources", is_sampled(scores) ? "" : "all ",
                ox_show_count(sources_of(scores)).text);
    if (is_sampled(scores))
        ox_text_add(summary, ", scaled to the %s that have out-edges",
                    ox_show_count(scores->candidates).text);
    ox_text_add(summary, top.pairs[0][1] > 0 ? "; the highest betweenness:\n"
                                             : "; no vertex has any betweenness\n");
    for (size_t i = 0; i < TOP && top.pairs[i][1] > 0; i++) {
        ox_text_add(summary, "          vertex ");
        ox_text_add_name(summary, labels, (ox_name)top.pairs[i][0], ' ');
        ox_text_add(summary, ": %.10g\n", ox_double_of(top.pairs[i][1]));
    }
    return OX_OK;
}

ox_status ox_scores_describe(void *state, ox_text *summary) {
    ox_label_set labels = {0};
    const ox_status status = describe(state, &labels, summary);
    ox_labels_free(&labels);
    return status;
}

ox_status ox_scores_write(void *state, ox_h5 *file) {
    const ox_scores *scores = state;
    OX_TRY(ox_h5_note_count(file, "betweenness", "sources", sources_of(scores)));
    return ox_h5_note_count(file, "betweenness", "seed", scores->seed);
}

static ox_status write_totals(void *file, const ox_listed *part) {
    for (ox_h5_run run = {0, part->first, part->count, part->words}; run.row < OX_TOTAL_WORDS;
         run.row++)
        OX_TRY(ox_h5_write(file, TOTALS, run, part->records, 1 + run.row));
    return OX_OK;
}

ox_status ox_scores_keep(void *state, ox_h5 *file) {
    ox_scores *scores = state;
    if (scores->wanted < scores->vertices)
        file->version = OX_MAX(file->version, OX_FORMAT_WITH_CANDIDATES);
    OX_TRY(ox_h5_put(file, TOTALS, OX_H5_COUNT,
                     (ox_h5_shape){2, {OX_TOTAL_WORDS, scores->vertices}}, NULL));
    return sweep_totals(scores, write_totals, file);
}

typedef struct {
    const ox_scores *scores;
    const ox_h5_reader *reader;
} loader;

static ox_status read_totals(void *context, ox_h5_run run, uint64_t *records) {
    for (; run.row < OX_TOTAL_WORDS; run.row++)
        OX_TRY(ox_h5_read(((loader *)context)->reader, TOTALS, OX_H5_COUNT, run, records,
                          1 + run.row));
    return OX_OK;
}

static void take_totals(void *context, ox_records records) {
    const ox_scores *scores = ((loader *)context)->scores;
    ox_tasks_work work = work_of(scores);
    work.records = records;
    OX_LAUNCH(scores->graph->device, betweenness_restore, &work, .count = records.count);
}

ox_status ox_scores_restore(ox_scores *scores, const ox_h5_reader *reader) {
    return ox_graph_read_stored(
        scores->graph, &(ox_stored_values){reader, VERTICES, 1 + OX_TOTAL_WORDS, read_totals,
                                           take_totals, &(loader){scores, reader}});
}
