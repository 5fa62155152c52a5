// The bucket bound, beyond which distances wait while ranks relax in rounds.
//
// Ranks that each run to their own fixpoint take the fewest rounds, but spread poor distances that
// others must correct. So where many distances change, those beyond a common bound wait, as in
// delta-stepping (Meyer and Sanders, 2003). The bound moves at a pace that gives each round work
// enough to be worth its exchange.
#ifndef OX_KERNELS_SSSP_BUCKET_H
#define OX_KERNELS_SSSP_BUCKET_H

#include "kernels/sssp/window.h"

enum {
    OX_EDGES_A_WAITING_SLOT = 8, // the least work for each, since a round looks at them all
    OX_WINDOWS_A_BUCKET = 16,    // at least: the seeds are sparse up to the last bound, then dense
};

// Every rank derives the same from the same totals.
typedef struct {
    double bound, delta;  // priorities; infinite and 0 if nothing is to wait
    double most_growth;   // of delta, in a round
    uint64_t target_work; // edges for a round, over all ranks
    uint32_t lean_rounds; // in a row, with far less
    uint32_t most_lean;   // after more, the graph is too thin to repay a bound
    bool is_scattered;    // so nearly every hop takes a round
} ox_bucket;

OX_INLINE ox_bucket ox_unbounded_bucket(void) {
    const ox_bucket bucket = {INFINITY, 0, 0, 0, 0, 0, false};
    return bucket;
}

// Steers delta towards the target work, and moves the bound on by it. The last round had `edges` to
// visit, and left so many slots waiting, from the priority `least` on.
OX_INLINE void ox_bucket_advance(ox_bucket *bucket, uint64_t edges, uint64_t waiting,
                                 double least) {
    if (waiting == 0)
        return;
    const double wanted = (double)OX_MAX(bucket->target_work, OX_EDGES_A_WAITING_SLOT * waiting);
    const double factor = sqrt(wanted / (double)(edges + 1));
    bucket->delta *= fmax(0.5, fmin(factor, bucket->most_growth));
    bucket->delta = fmin(fmax(bucket->delta, 1e-3), 1e300);
    if (!bucket->is_scattered || (double)edges < 2 * wanted)
        bucket->bound = fmax(bucket->bound + bucket->delta, least);
    bucket->lean_rounds = factor >= fmax(bucket->most_growth, 2.0) ? bucket->lean_rounds + 1 : 0;
    if (bucket->lean_rounds > bucket->most_lean)
        *bucket = ox_unbounded_bucket();
}

// In a scattered graph the bound orders the work well enough, and splitting the seeds into near and
// far would not pay.
OX_INLINE ox_window_limits ox_bucket_limits(const ox_bucket *bucket) {
    const bool is_narrow = bucket->delta > 0 && !bucket->is_scattered;
    const ox_window_limits limits = {bucket->bound, bucket->is_scattered ? 1e300 : 1,
                                     is_narrow ? bucket->delta / OX_WINDOWS_A_BUCKET
                                               : (double)INFINITY};
    return limits;
}

#endif
