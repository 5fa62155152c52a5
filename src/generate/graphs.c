#include "generate/graphs.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "generate/random.h"

enum { HEAVIEST = 100 }; // weight

// What each seed is for: the edges' weights, which edges exist, and where the vertices lie.
enum { FOR_WEIGHTS, FOR_SHAPE, FOR_LAYOUT };

typedef struct {
    const ox_comm *comm;
    uint64_t vertices, edges, ego_size;
    uint64_t weights, shape, layout; // seeds
    ox_changes *changes;
} generator;

typedef struct {
    uint64_t begin, end;
} range;

static range share_of_rank(const generator *self, uint64_t total) {
    const uint64_t rank = (uint64_t)self->comm->rank, ranks = (uint64_t)self->comm->ranks;
    return (range){ox_share_start(total, rank, ranks), ox_share_start(total, rank + 1, ranks)};
}

static void random_weights(uint64_t edge, uint32_t objectives, double *weights) {
    for (uint32_t k = 0; k < objectives; k++)
        weights[k] = (double)(1 + ox_hash(edge, k) % HEAVIEST);
}

static ox_status add_edge(const generator *self, uint64_t source, uint64_t target) {
    double weights[OX_MAX_OBJECTIVES] = {0};
    random_weights(ox_hash2(self->weights, source, target), self->changes->words - OX_CHANGE_HEAD,
                   weights);
    return ox_changes_add(self->changes, OX_INSERT, (ox_name)source, (ox_name)target, weights);
}

// A link is an edge in both directions.
static ox_status link_with_chance(const generator *self, uint64_t a, uint64_t b, double chance) {
    if (ox_fraction(ox_hash2(self->shape, a, b)) >= chance)
        return OX_OK;
    OX_TRY(add_edge(self, a, b));
    return add_edge(self, b, a);
}

static ox_status require_edges_within(const generator *self, double least, double most) {
    if (self->edges == 0 || ((double)self->edges >= least && (double)self->edges <= most))
        return OX_OK;
    return OX_REFUSE("such a graph of %s vertices has from %s to %s edges; change `edges`",
                     ox_show_count(self->vertices).text, ox_show_count((uint64_t)ceil(least)).text,
                     ox_show_count((uint64_t)most).text);
}

static double degree_or(const generator *self, double usual) {
    return self->edges > 0 ? (double)self->edges / (double)self->vertices : usual;
}

// A road network: bond percolation on a square lattice. Each link to the next vertex in a row or a
// column is kept with the same probability, as an edge both ways.

static const double ROAD_LINKS_KEPT = 0.7;

static ox_status road_grid(const generator *self) {
    const uint64_t side = (uint64_t)ceil(sqrt((double)self->vertices));
    const uint64_t rows = (self->vertices + side - 1) / side;
    const double whole_grid = 2 * (double)(2 * self->vertices - rows - side);
    OX_TRY(require_edges_within(self, 0, whole_grid));
    const double kept = self->edges > 0 ? (double)self->edges / whole_grid : ROAD_LINKS_KEPT;
    const range mine = share_of_rank(self, self->vertices);
    for (uint64_t vertex = mine.begin; vertex < mine.end; vertex++) {
        if ((vertex + 1) % side != 0 && vertex + 1 < self->vertices)
            OX_TRY(link_with_chance(self, vertex, vertex + 1, kept));
        if (vertex + side < self->vertices)
            OX_TRY(link_with_chance(self, vertex, vertex + side, kept));
    }
    return OX_OK;
}

// A random geometric graph: points in the unit square, linked both ways where they lie within the
// radius that gives the wanted mean degree.

static const double RGG_DEGREE = 13;

typedef struct {
    double x, y;
    uint64_t name;
} point;

static int by_x(const void *a, const void *b) {
    const double left = ((const point *)a)->x, right = ((const point *)b)->x;
    return (left > right) - (left < right);
}

// Links each point of `band` to the later points within the radius, which lie in `reach`.
static ox_status link_band(const generator *self, range band, range reach, double radius,
                           point *points) {
    const size_t count = reach.end - reach.begin;
    for (size_t i = 0; i < count; i++) {
        const uint64_t name = reach.begin + i;
        const double y =
            ((double)name + ox_fraction(ox_hash2(self->layout, name, 1))) / (double)self->vertices;
        points[i] = (point){ox_fraction(ox_hash2(self->layout, name, 0)), y, name};
    }
    qsort(points, count, sizeof *points, by_x);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count && points[j].x - points[i].x <= radius; j++) {
            const double dx = points[j].x - points[i].x, dy = points[j].y - points[i].y;
            const uint64_t earlier = OX_MIN(points[i].name, points[j].name);
            if (earlier < band.end && dx * dx + dy * dy <= radius * radius)
                OX_TRY(link_with_chance(self, points[i].name, points[j].name, 1));
        }
    }
    return OX_OK;
}

// Point i lies in the i-th of n strips of the unit square, so its neighbours have names near i.
static ox_status random_geometric(const generator *self) {
    OX_TRY(require_edges_within(self, 0, (double)self->vertices * (double)(self->vertices - 1)));
    const double radius = sqrt(degree_or(self, RGG_DEGREE) / (M_PI * (double)self->vertices));
    const uint64_t band = (uint64_t)(radius * (double)self->vertices) + 2;
    const range mine = share_of_rank(self, self->vertices);
    point *points;
    OX_NEW(points, 2 * band);
    ox_status status = OX_OK;
    for (uint64_t first = mine.begin; first < mine.end && status == OX_OK; first += band)
        status =
            link_band(self, (range){first, OX_MIN(first + band, mine.end)},
                      (range){first, OX_MIN(first + 2 * band, self->vertices)}, radius, points);
    free(points);
    return status;
}

// R-MAT (Chakrabarti, Zhan and Faloutsos, 2004), as in Graph500. An edge descends through the
// adjacency matrix, into one quadrant for each bit of its ends. The vertices are then permuted, so
// that a name says nothing of the degree.

// The quadrants' probabilities are 0.57, 0.19, 0.19 and 0.05; these are their running sums.
static const double RMAT_QUADRANTS[] = {0.57, 0.76, 0.95};
enum { RMAT_EDGES_A_VERTEX = 16 };

// A seeded permutation of the vertices: a bijection on `bits` bits, repeated until it lands inside.
static uint64_t permuted(const generator *self, uint64_t vertex, uint32_t bits) {
    const uint64_t mask = ((uint64_t)1 << bits) - 1;
    do {
        for (uint64_t round = 0; round < 3; round++) {
            vertex = (vertex * 0x9e3779b97f4a7c15ULL + (self->layout >> 8 * round)) & mask;
            vertex ^= vertex >> (bits / 2 + 1);
        }
    } while (vertex >= self->vertices);
    return vertex;
}

static ox_status rmat(const generator *self) {
    const uint32_t bits = ox_bit_width(self->vertices - 1);
    OX_TRY(require_edges_within(self, 0, (double)self->vertices * (double)(self->vertices - 1)));
    const range mine =
        share_of_rank(self, self->edges > 0 ? self->edges : self->vertices * RMAT_EDGES_A_VERTEX);
    for (uint64_t edge = mine.begin; edge < mine.end; edge++) {
        uint64_t state = ox_hash(self->shape, edge), source, target;
        do {
            source = target = 0;
            for (uint32_t bit = 0; bit < bits; bit++) {
                const double uniform = ox_fraction(ox_mix(state += 0x9e3779b97f4a7c15ULL));
                const uint64_t quadrant = (uint64_t)(uniform >= RMAT_QUADRANTS[0]) +
                                          (uniform >= RMAT_QUADRANTS[1]) +
                                          (uniform >= RMAT_QUADRANTS[2]);
                source = source << 1 | quadrant >> 1;
                target = target << 1 | (quadrant & 1);
            }
        } while (source >= self->vertices || target >= self->vertices);
        OX_TRY(add_edge(self, permuted(self, source, bits), permuted(self, target, bits)));
    }
    return OX_OK;
}

// Disjoint ego networks. The ego is linked to all its friends, and they to each other as in an
// Erdos-Renyi graph. The networks come in pairs of twice their mean size, so that any rank can tell
// where one begins. The usual numbers make about 87 links in each.

enum { USUAL_EGO = 30, SMALLEST_USUAL_EGO = 14, FRIENDS_OF_A_FRIEND = 4 };

static ox_status ego_network(const generator *self, uint64_t ego, uint64_t end, double friends) {
    end = OX_MIN(end, self->vertices);
    for (uint64_t a = ego; a < end; a++)
        for (uint64_t b = a + 1; b < end; b++)
            OX_TRY(link_with_chance(self, a, b, a == ego ? 1 : friends / (double)(end - ego - 2)));
    return OX_OK;
}

static ox_status ego_networks(const generator *self) {
    const uint64_t size = self->ego_size, smallest = size * SMALLEST_USUAL_EGO / USUAL_EGO;
    const double friends_of_egos = (double)self->vertices * (1 - 1 / (double)size);
    OX_TRY(require_edges_within(self, 2 * friends_of_egos, (double)smallest * friends_of_egos));
    const double friends =
        self->edges > 0 ? (double)self->edges / friends_of_egos - 2 : FRIENDS_OF_A_FRIEND;
    const range mine = share_of_rank(self, (self->vertices + 2 * size - 1) / (2 * size));
    for (uint64_t pair = mine.begin; pair < mine.end; pair++) {
        const uint64_t first = pair * 2 * size;
        const uint64_t second =
            first + smallest + ox_hash(self->layout, pair) % (2 * (size - smallest) + 1);
        OX_TRY(ego_network(self, first, second, friends));
        OX_TRY(ego_network(self, second, first + 2 * size, friends));
    }
    return OX_OK;
}

ox_status ox_generate_graph(const ox_comm *comm, const ox_graph_recipe *recipe,
                            ox_edge_list *list) {
    static ox_status (*const models[])(const generator *) = {[OX_ROAD] = road_grid,
                                                             [OX_RGG] = random_geometric,
                                                             [OX_RMAT] = rmat,
                                                             [OX_EGOS] = ego_networks};
    *list = (ox_edge_list){.changes.words = OX_CHANGE_HEAD + recipe->objectives,
                           .reading = "generated"};
    const generator self = {comm,
                            recipe->vertices,
                            recipe->edges,
                            recipe->ego_size > 0 ? recipe->ego_size : USUAL_EGO,
                            ox_hash(recipe->seed, FOR_WEIGHTS),
                            ox_hash(recipe->seed, FOR_SHAPE),
                            ox_hash(recipe->seed, FOR_LAYOUT),
                            &list->changes};
    OX_TRY(ox_changes_declare(&list->changes, 0, recipe->vertices, comm->rank, comm->ranks));
    return models[recipe->kind](&self);
}

ox_status ox_give_random_weights(ox_edge_list *list, uint32_t objectives, uint64_t seed) {
    ox_changes *changes = &list->changes;
    const bool is_symmetric = list->undirected || list->was_undirected;
    OX_TRY(ox_changes_widen(changes, OX_CHANGE_HEAD + objectives, 0));
    for (size_t i = 0; i < changes->count; i++) {
        uint64_t *record = ox_changes_at(changes, i);
        const uint64_t first_end =
            is_symmetric && ox_record_end(record, 0) > ox_record_end(record, 1);
        double weights[OX_MAX_OBJECTIVES];
        random_weights(ox_hash2(ox_hash(seed, FOR_WEIGHTS),
                                (uint64_t)ox_record_end(record, first_end),
                                (uint64_t)ox_record_end(record, 1 - first_end)),
                       objectives, weights);
        memcpy(record + OX_CHANGE_HEAD, weights, objectives * sizeof *weights);
    }
    list->objectives = (ox_objectives){0};
    return OX_OK;
}
