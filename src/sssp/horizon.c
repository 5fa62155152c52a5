#include "sssp/horizon.h"

enum {
    SCATTERED_PERCENT = 10, // of the edges are cut, or more
    // These trade exchanges against edges that are relaxed twice. A round should give each rank so
    // many edges, and where few are cut also take this fraction of the graph.
    APPETITE = 1 << 16,
    SCATTERED_HOST_APPETITE = 1 << 13,
    SCATTERED_DEVICE_APPETITE = 1 << 21,
    GRAPH_DIVISOR = 12,
    EDGES_A_WAIT = 8,      // work for each waiting slot, since a round looks at them all
    MOST_LEAN_ROUNDS = 10, // in a row; then the graph is too thin to repay a horizon
    WINDOWS_A_STEP = 16, // at least: a flood's seeds are sparse up to the last horizon, then dense
};

typedef struct {
    double first_step, most_growth;
} pace;

// Among hubs the work can grow a hundredfold within one edge's weight.
static pace pace_of(const ox_horizon *horizon) {
    return horizon->is_scattered ? (pace){1.0 / 16, 2} : (pace){16, 4};
}

ox_horizon ox_horizon_start(const ox_graph *graph, uint32_t objectives, bool is_wide) {
    const uint64_t ranks = graph->local.partition.ranks, edges = graph->loaded.edges;
    if (ranks == 1 || !(is_wide || graph->device->tuning->short_rounds))
        return (ox_horizon){.at = INFINITY};
    ox_horizon horizon = {.is_scattered = 100 * graph->loaded.cut > SCATTERED_PERCENT * edges,
                          .appetite = ranks * APPETITE};
    if (!horizon.is_scattered)
        horizon.appetite = OX_MAX(horizon.appetite, edges * objectives / GRAPH_DIVISOR);
    else
        horizon.appetite = ranks * (graph->device->backend->is_host ? SCATTERED_HOST_APPETITE
                                                                    : SCATTERED_DEVICE_APPETITE);
    horizon.step = pace_of(&horizon).first_step;
    if (graph->device->tuning->short_rounds) {
        horizon.appetite = OX_LEAST_APPETITE;
        horizon.step /= 32;
    }
    horizon.at = horizon.step;
    return horizon;
}

void ox_horizon_advance(ox_horizon *horizon, ox_horizon_news news) {
    if (news.waiting == 0)
        return;
    const double wanted = (double)OX_MAX(horizon->appetite, EDGES_A_WAIT * news.waiting);
    const double factor = sqrt(wanted / (double)(news.edges + 1));
    horizon->step *= fmax(0.5, fmin(factor, pace_of(horizon).most_growth));
    horizon->step = fmin(fmax(horizon->step, 1e-3), 1e300);
    if (!horizon->is_scattered || (double)news.edges < 2 * wanted)
        horizon->at = fmax(horizon->at + horizon->step, news.nearest);
    horizon->lean_rounds = factor >= pace_of(horizon).most_growth ? horizon->lean_rounds + 1 : 0;
    if (horizon->lean_rounds > MOST_LEAN_ROUNDS)
        *horizon = (ox_horizon){.at = INFINITY};
}

// In a scattered graph the horizon orders the work well enough, and sifting the seeds would not
// pay.
void ox_horizon_set_widths(const ox_horizon *horizon, ox_near_far *flood) {
    const bool is_narrow = horizon->step > 0 && !horizon->is_scattered;
    flood->first_width = horizon->is_scattered ? 1e300 : 1;
    flood->widest = is_narrow ? horizon->step / WINDOWS_A_STEP : (double)INFINITY;
}
