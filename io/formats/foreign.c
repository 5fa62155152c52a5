// Formats that Oxbow does not read, but knows by their names or their first bytes.
#include <ctype.h>

#include "io/formats/formats.h"

#define BY_NETWORKX(reader) "networkx.write_graphml(networkx." reader "(FILE), 'graph.graphml')"
#define BY_PANDAS(reader) "pandas." reader "(FILE).to_csv('edges.csv', index=False)"

enum { FIRST_BYTES = 4096 };

static const struct {
    const char *title;
    const char *endings;       // between blanks
    const char *beginnings[3]; // in any case, after blank lines and comments
    const char *conversion;    // in Python
} foreign[] = {
    {"GML",
     ".gml",
     {"graph [", "graph\n[", "Creator \""},
     BY_NETWORKX("read_gml") ", with label='id' if its nodes have no labels"},
    {"Pajek", ".paj", {"*vertices", "*network"}, BY_NETWORKX("read_pajek")},
    {"GEXF", ".gexf", {NULL}, BY_NETWORKX("read_gexf")},
    {"an adjacency list",
     ".adjlist .adj .multiline_adjlist",
     {NULL},
     "networkx.write_graphml(networkx.read_adjlist(FILE, create_using=networkx.DiGraph), "
     "'graph.graphml'), with networkx.Graph if it is undirected, and read_multiline_adjlist if "
     "each neighbour has a line"},
    {"Graphviz's DOT",
     ".dot .gv",
     {"digraph ", "strict digraph ", "graph {"},
     BY_NETWORKX("nx_pydot.read_dot")},
    {"LEDA", ".leda .gw", {"LEDA.GRAPH"}, BY_NETWORKX("read_leda")},
    {"graph6", ".g6 .s6", {">>graph6<<", ">>sparse6<<"}, BY_NETWORKX("read_graph6")},
    {"LGL",
     ".lgl",
     {NULL},
     "igraph.read(FILE).write_ncol('edges.txt'), which needs " OX_OPTION("undirected")},
    {"UCINET's DL",
     ".dl",
     {"dl n=", "dl n ="},
     "igraph.Graph.Read_DL(FILE).write_ncol('edges.txt')"},
    {"Cytoscape's SIF",
     ".sif",
     {NULL},
     "open('edges.txt', 'w').writelines(f'{u} {v}\\n' for u, *rest in map(str.split, "
     "filter(str.strip, open(FILE))) for v in rest[1:])"},
    {"GUESS's GDF", ".gdf", {"nodedef>"}, NULL},
    {"the Trivial Graph Format", ".tgf", {NULL}, NULL},
    {"JSON",
     ".json .cyjs .jsonl",
     {"{\"", "{\n", "[{"},
     BY_PANDAS("read_json") " for a table; networkx.node_link_graph(json.load(open(FILE))) and "
                            "write_graphml for nodes and links"},
    {"Parquet", ".parquet", {"PAR1\x15"}, BY_PANDAS("read_parquet")},
    {"Arrow", ".feather .arrow", {"ARROW1"}, BY_PANDAS("read_feather")},
    {"a spreadsheet (xlsx, xls or ods)", ".xlsx .xls .xlsm .ods", {NULL}, BY_PANDAS("read_excel")},
    {"NumPy's npz", ".npz", {NULL}, "scipy.io.mmwrite('graph.mtx', scipy.sparse.load_npz(FILE))"},
    {"NumPy's npy", ".npy", {"\x93NUMPY"}, "numpy.savetxt('edges.txt', numpy.load(FILE))"},
    {"a MATLAB file",
     ".mat",
     {"MATLAB "},
     "scipy.io.mmwrite('graph.mtx', scipy.io.loadmat(FILE)[NAME])"},
    {"a Python pickle", ".pkl .pickle .gpickle", {"\x80\x04\x95", "\x80\x05\x95"}, NULL},
    {"an SQLite database", ".sqlite .gpkg", {"SQLite format 3"}, NULL},
    {"a map's geometry", ".shp .geojson", {NULL}, NULL},
    {"OpenStreetMap's data",
     ".osm .pbf",
     {NULL},
     "osmnx.save_graphml(osmnx.graph_from_xml(FILE), 'graph.graphml')"},
    {"a Visum network", "", {"$VISION"}, NULL}};

static ox_status refuse(const char *path, size_t format, const char *evidence) {
    if (foreign[format].conversion != NULL)
        ox_set_message("Python converts it: %s", foreign[format].conversion);
    else
        ox_set_message(
            "Export its edges as CSV, or the graph as GraphML, from the program that made it");
    return OX_REFUSE(
        "%s: by its %s this is %s, which Oxbow does not read. %s. If it is a plain edge "
        "list, pass `format` edges",
        path, evidence, foreign[format].title, ox_message());
}

static size_t format_with_ending(const char *path) {
    size_t format = 0;
    for (; format < OX_COUNT_OF(foreign); format++)
        for (ox_span rest = ox_span_of(foreign[format].endings); rest.begin < rest.end;)
            if (ox_has_ending(path, ox_excerpt_of(ox_next_word(&rest)).text))
                return format;
    return format;
}

ox_status ox_check_ending(const char *path) {
    const size_t format = format_with_ending(path);
    return format < OX_COUNT_OF(foreign) ? refuse(path, format, "name") : OX_OK;
}

// Without carriage returns, and ended by a zero byte.
static ox_status read_first_bytes(ox_source **source, const char *path, char *bytes) {
    size_t length = 0, kept = 0;
    OX_TRY(ox_source_open(source, path));
    for (size_t got = 1; got > 0 && length < FIRST_BYTES; length += got)
        OX_TRY(ox_blame_file(path,
                             ox_source_read(*source, bytes + length, FIRST_BYTES - length, &got)));
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != '\r' || bytes[i + 1] != '\n')
            bytes[kept++] = bytes[i];
    bytes[kept] = '\0';
    return OX_OK;
}

ox_status ox_check_first_bytes(const char *path, bool *is_xml) {
    char bytes[FIRST_BYTES + 1] = "";
    ox_source *source = NULL;
    OX_TRY(ox_check_ending(path));
    const ox_status status = read_first_bytes(&source, path, bytes);
    ox_source_close(source);
    OX_TRY(status);
    // NetworkX puts the time into the second line of an adjacency list, and into no edge list.
    if (bytes[0] == '#' && ox_span_begins(ox_span_of(bytes + strcspn(bytes, "\n")), "\n# GMT "))
        return refuse(path, format_with_ending(".adjlist"), "first lines");
    const char *at = bytes;
    while (isspace((unsigned char)*at) || *at == '#' || *at == '%')
        at += isspace((unsigned char)*at) ? 1 : strcspn(at, "\r\n");
    const ox_span text = ox_span_of(at);
    for (size_t format = 0; format < OX_COUNT_OF(foreign); format++)
        for (size_t i = 0; i < 3 && foreign[format].beginnings[i] != NULL; i++)
            if (ox_span_begins(text, foreign[format].beginnings[i]))
                return refuse(path, format, "first bytes");
    *is_xml |= ox_span_begins(text, "<?xml") || ox_span_begins(text, "<!") ||
               ox_span_begins(text, "<graphml") || ox_span_begins(text, "<gexf");
    if (*is_xml && (strstr(at, "<gexf") != NULL || strstr(at, "<osm ") != NULL))
        return refuse(path, format_with_ending(strstr(at, "<gexf") != NULL ? ".gexf" : ".osm"),
                      "first bytes");
    return OX_OK;
}
