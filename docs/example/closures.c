// Closes each road of a town in turn, and prints what that does to the way from 1 to 4.
#include <inttypes.h>
#include <oxbow.h>
#include <stdio.h>
#include <stdlib.h>

static void check(oxbow_status status) {
    if (status == OXBOW_OK)
        return;
    fprintf(stderr, "closures: %s\n", oxbow_message());
    exit((int)status);
}

static void print_way(oxbow_graph *graph, int64_t to) {
    oxbow_table *path;
    check(oxbow_graph_path(graph, "distances", to, NULL, &path));
    const size_t rows = oxbow_table_rows(path);
    const int64_t *vertices = oxbow_table_column(path, "vertex")->values;
    const double *distances = oxbow_table_column(path, "distance")->values;
    for (size_t i = 0; i < rows; i++)
        printf(" %" PRId64, vertices[i]);
    if (rows > 0)
        printf(" takes %g\n", distances[rows - 1]);
    else
        printf(" cut off\n");
    oxbow_table_destroy(path);
}

int main(void) {
    enum { ROADS = 4 };
    const int64_t sources[ROADS] = {1, 2, 1, 3}, targets[ROADS] = {2, 3, 3, 4};
    const double minutes[ROADS] = {1, 1.5, 7, 2};
    const oxbow_edges roads = {
        .count = ROADS, .sources = sources, .targets = targets, .weights = minutes};

    oxbow_context *context;
    oxbow_graph *graph;
    check(oxbow_context_create(NULL, &context));
    check(oxbow_graph_from_edges(context, &roads, OXBOW_SETTINGS({.name = "undirected"}), &graph));
    check(oxbow_analytic_attach(graph, "sssp", "1", NULL, NULL));

    for (size_t i = 0; i < ROADS; i++) {
        oxbow_edges road = {
            .count = 1, .sources = &sources[i], .targets = &targets[i], .weights = &minutes[i]};
        road.operations = &(uint8_t){OXBOW_DELETE};
        check(oxbow_graph_update(graph, &road, "closed"));
        printf("without %" PRId64 "-%" PRId64 ":", sources[i], targets[i]);
        print_way(graph, 4);
        road.operations = &(uint8_t){OXBOW_INSERT};
        check(oxbow_graph_update(graph, &road, "open again"));
    }

    check(oxbow_graph_save(graph, "town-state.h5"));
    oxbow_graph_destroy(graph);
    oxbow_context_destroy(context);
    return 0;
}
