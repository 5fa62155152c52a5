#include "cycles/forecast.h"

#include "kernels/cycles/islands.h"
#include "kernels/cycles/walk.h"

// Costs, in edges visited.
static const double VERTEX_WORK = 8, EDGE_WORK = 6; // of a recount, for each outside islands
static const double ISLAND_VERTEX_WORK = 6, ISLAND_EDGE_WORK = 2.5, ISLAND_PAIR_WORK = 0.3;
static const double CHANGE_WORK = 256;   // of an update, for each changed edge
static const double WALK_WORK = 8;       // of a step of a walk
static const double WAVE_SECONDS = 1e-3; // of the exchanges that even an empty wave takes
static const double MOST_WORK = 1e18;

ox_forecast ox_forecast_new(bool on_host, uint32_t ranks, uint32_t longest) {
    const ox_forecast host = {.recount = {1e-5, 1e-9, {1, 1}}, .update = {1e-5, 1e-9, {1, 1}}};
    const ox_forecast device = {.recount = {9e-5, 6e-12, {1, 1}}, .update = {7e-5, 6e-12, {1, 1}}};
    ox_forecast forecast = on_host ? host : device;
    forecast.longest = longest;
    forecast.trusts_first = on_host || ranks > 1;
    if (ranks > 1)
        forecast.recount.fixed = forecast.update.fixed = WAVE_SECONDS;
    return forecast;
}

static double seconds_for(const ox_pace *pace, double work) {
    return (pace->fixed + pace->each * work) * OX_MIN(pace->ratios[0], pace->ratios[1]);
}

static void correct(ox_pace *pace, double work, double seconds) {
    pace->ratios[1] = pace->ratios[0];
    pace->ratios[0] = seconds / (pace->fixed + pace->each * work);
}

// A changed edge's walk meets the cycles through an average edge.
static double walk_a_change(const ox_forecast *forecast, const uint64_t *counts, double edges) {
    double steps = 0;
    for (uint32_t length = OX_SHORTEST_WALKED; length <= forecast->longest; length++)
        steps += (double)counts[length] * length / edges + CHANGE_WORK;
    return WALK_WORK * steps;
}

void ox_forecast_note_recount(ox_forecast *forecast, const ox_finds *finds, const uint64_t *counts,
                              ox_stock stock) {
    const double vertices = (double)stock.vertices, edges = (double)OX_MAX(stock.edges, 1);
    const double island_vertices = OX_MIN((double)finds->sizing[OX_ISLANDS_VERTICES], vertices);
    const double island_edges = OX_MIN((double)finds->sizing[OX_ISLANDS_EDGES], edges);
    const double wedges = (double)finds->tally[OX_CYCLES_WORK];
    const double island_wedges = (double)finds->sizing[OX_ISLANDS_WEDGES];
    const double walked = WALK_WORK * (double)finds->walked[OX_WALK_TALLIES_FROM];
    forecast->work = wedges + walked + VERTEX_WORK * (vertices - island_vertices) +
                     EDGE_WORK * (edges - island_edges) + ISLAND_VERTEX_WORK * island_vertices +
                     ISLAND_EDGE_WORK * island_edges +
                     ISLAND_PAIR_WORK * (double)finds->sizing[OX_ISLANDS_WORK];
    forecast->island_work =
        island_wedges + VERTEX_WORK * island_vertices + EDGE_WORK * island_edges;
    forecast->islands = finds->sizing[OX_ISLANDS_COUNT];
    forecast->bridges = 0;
    forecast->usual_length = (uint32_t)OX_MIN((wedges + island_wedges) / edges + 1, vertices);
    forecast->work_a_change =
        (uint64_t)OX_MIN(CHANGE_WORK + OX_MAX(walk_a_change(forecast, counts, edges),
                                              walked / edges * forecast->longest),
                         MOST_WORK / UINT32_MAX);
    const bool is_first = forecast->recounts++ == 0;
    if (!is_first || forecast->trusts_first)
        correct(&forecast->recount, forecast->work, stock.seconds);
    if (is_first) { // until an update has been timed, it is taken to be as far off
        const double ratio = forecast->recount.ratios[0];
        forecast->recount.ratios[1] = forecast->update.ratios[0] = forecast->update.ratios[1] =
            ratio;
    }
}

void ox_forecast_note_update(ox_forecast *forecast, const uint64_t *estimate, ox_stock stock) {
    forecast->bridges += (int64_t)estimate[OX_ESTIMATE_BRIDGES];
    correct(&forecast->update, (double)estimate[OX_ESTIMATE_WORK], stock.seconds);
}

// A bridge spoils the two islands that it joins.
ox_wager ox_forecast_wager(const ox_forecast *forecast) {
    const double fixed = seconds_for(&forecast->update, 0),
                 each = seconds_for(&forecast->update, 1) - fixed;
    const double recount = seconds_for(&forecast->recount, forecast->work);
    const double spoilt =
        seconds_for(&forecast->recount, forecast->work + forecast->island_work) - recount;
    const uint64_t most_bridges = forecast->islands / 2 + 1;
    return (ox_wager){.work = (uint64_t)OX_MIN(OX_MAX(recount - fixed, 0) / each, MOST_WORK),
                      .work_a_bridge =
                          (uint64_t)(OX_MIN(spoilt / each, MOST_WORK) / (double)most_bridges),
                      .bridges = forecast->bridges,
                      .most_bridges = (int64_t)most_bridges};
}

enum { WORK, ISLAND_WORK, ISLANDS, BRIDGES, USUAL_LENGTH, WORK_A_CHANGE };

void ox_forecast_tell(const ox_forecast *forecast, double *facts) {
    facts[WORK] = forecast->work;
    facts[ISLAND_WORK] = forecast->island_work;
    facts[ISLANDS] = (double)forecast->islands;
    facts[BRIDGES] = (double)forecast->bridges;
    facts[USUAL_LENGTH] = forecast->usual_length;
    facts[WORK_A_CHANGE] = (double)forecast->work_a_change;
}

void ox_forecast_learn(ox_forecast *forecast, const double *facts) {
    forecast->work = facts[WORK];
    forecast->island_work = facts[ISLAND_WORK];
    forecast->islands = (uint64_t)facts[ISLANDS];
    forecast->bridges = (int64_t)facts[BRIDGES];
    forecast->usual_length = (uint32_t)facts[USUAL_LENGTH];
    forecast->work_a_change = (uint64_t)facts[WORK_A_CHANGE];
}
