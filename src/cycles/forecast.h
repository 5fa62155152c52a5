// What `--strategy auto` expects of a recount and of an update.
//
// Each is a fixed time and a time for each edge visited, which the times taken then correct. Every
// rank notes the same figures, so all forecast alike.
#ifndef OX_CYCLES_FORECAST_H
#define OX_CYCLES_FORECAST_H

#include "cycles/finds.h"

typedef struct {
    double fixed, each; // seconds
    double ratios[2];   // of the last times taken to those expected; the lesser is trusted
} ox_pace;

typedef struct {
    uint32_t longest;
    bool trusts_first; // count's time; a single GPU's goes mostly to allocating and loading kernels
    ox_pace recount, update;
    // From the last recount.
    uint64_t recounts;
    double work;        // that it did
    double island_work; // what it would have done besides, had there been no islands
    uint64_t islands;
    int64_t bridges; // as in ox_wager
    // For the estimate of an update, as in ox_choice_work.
    uint32_t usual_length;
    uint64_t work_a_change;
} ox_forecast;

// The whole graph after a count, and the time that the count took.
typedef struct {
    uint64_t vertices, edges;
    double seconds;
} ox_stock;

ox_forecast ox_forecast_new(bool on_host, uint32_t ranks, uint32_t longest);
// The finds are summed over the ranks, and so is the estimate.
void ox_forecast_note_recount(ox_forecast *forecast, const ox_finds *finds, const uint64_t *counts,
                              ox_stock stock);
void ox_forecast_note_update(ox_forecast *forecast, const uint64_t *estimate, ox_stock stock);
ox_wager ox_forecast_wager(const ox_forecast *forecast);

// What a forecast knows of the graph, as against the machine. With it, a resumed run needs no
// recount.
enum { OX_FORECAST_FACTS = 6 };
void ox_forecast_tell(const ox_forecast *forecast, double *facts);
void ox_forecast_learn(ox_forecast *forecast, const double *facts);

#endif
