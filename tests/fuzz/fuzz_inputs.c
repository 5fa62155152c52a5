// libFuzzer's target for the readers of users' files. An input's first byte chooses the reader, and
// the next CHOICES its options.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/demand/demand.h"
#include "io/maps/coordinates.h"
#include "io/options/vertex_list.h"
#include "io/tables/cost.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_UNPACKED = 1 << 16 };

void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "%s; the last message was: %s\n", what, ox_message());
    abort();
}

bool is_accepted(ox_status status) {
    require(status != OX_FAILED, "reading failed");
    return status == OX_OK;
}

bool are_same_text(const ox_text *a, const ox_text *b) {
    return a->length == b->length && memcmp(ox_text_string(a), ox_text_string(b), a->length) == 0;
}

ox_span take_part(ox_span *text, char divider) {
    const char *end = memchr(text->begin, divider, ox_span_length(*text));
    const ox_span part = {text->begin, end != NULL ? end : text->end};
    text->begin = part.end + (end != NULL);
    return part;
}

// A new file each time: some file systems write out one that is truncated.
void write_file(const char *path, ox_span text) {
    unlink(path);
    FILE *file = fopen(path, "wb");
    require(file != NULL &&
                fwrite(text.begin, 1, ox_span_length(text), file) == ox_span_length(text) &&
                fclose(file) == 0,
            "cannot write a file");
}

int write_pipe(ox_span text, ox_shown *path) {
    int ends[2];
    require(pipe(ends) == 0 &&
                write(ends[1], text.begin, ox_span_length(text)) == (ssize_t)ox_span_length(text) &&
                close(ends[1]) == 0,
            "cannot fill a pipe");
    snprintf(path->text, sizeof path->text, "/dev/fd/%d", ends[0]);
    return ends[0];
}

// Appends a pair as a row of a plain table. A label's key stands for it.
static ox_status rewrite_pair(void *text, const ox_trips *pair) {
    require(pair->trips >= 0 && isfinite(pair->trips) && pair->line > 0 &&
                ox_excerpt_of(pair->source_text).text[0] != '\0' &&
                ox_excerpt_of(pair->target_text).text[0] != '\0',
            "a pair is not as promised");
    ox_text_add(text, "%s,%s,%s\n", ox_show_whole((uint64_t)pair->source).text,
                ox_show_whole((uint64_t)pair->target).text, ox_show_exact(pair->trips).text);
    return OX_OK;
}

// Demand must read back the same once it is written.
static bool read_demand(ox_comm *comm, const uint8_t choices[CHOICES], ox_span text) {
    ox_text once = {0}, twice = {0};
    write_file("d.txt", text);
    const ox_status status = ox_demand_read("d.txt", choices[1] & 1, rewrite_pair, &once);
    is_accepted(status);
    write_file("d.txt", ox_span_of(ox_text_string(&once)));
    require(once.length == 0 ? status != OX_OK
                             : ox_demand_read("d.txt", false, rewrite_pair, &twice) == OX_OK &&
                                   strcmp(once.data, ox_text_string(&twice)) == 0,
            "written demand reads back as another");
    ox_text_free(&once);
    ox_text_free(&twice);
    return status == OX_OK;
}

static bool read_coordinates(ox_comm *comm, const uint8_t choices[CHOICES], ox_span text) {
    ox_coordinates coordinates = {0};
    ox_position position = {0, 0};
    write_file("n.txt", text);
    const bool is_read = is_accepted(ox_coordinates_read(&coordinates, "n.txt", choices[1] & 1));
    if (is_read && ox_coordinates_find(&coordinates, NULL, 1, &position) == OX_OK)
        require(isfinite(position.x) && isfinite(position.y) &&
                    (!coordinates.are_degrees || ox_may_be_degrees(position)),
                "a position is out of range");
    ox_coordinates_free(&coordinates);
    return is_read;
}

static bool read_cost(ox_comm *comm, const uint8_t choices[CHOICES], ox_span text) {
    char *typed = strndup(text.begin, ox_span_length(text));
    ox_text spelt = {0};
    ox_cost cost, again;
    require(typed != NULL, "no memory");
    const bool is_read = is_accepted(ox_cost_parse(typed, &cost));
    if (is_read)
        ox_cost_spell(&cost, &spelt);
    if (spelt.length > 0 && spelt.length < OX_COST_BYTES) {
        bool is_same = ox_cost_parse(spelt.data, &again) == OX_OK && again.terms == cost.terms;
        for (uint32_t k = 0; k < cost.terms && is_same; k++)
            is_same = again.factors[k] == cost.factors[k] &&
                      ox_spans_match(ox_span_of(again.columns[k].text),
                                     ox_trim(ox_span_of(cost.columns[k].text)));
        require(is_same, "a cost's spelling reads back as another");
    }
    ox_text_free(&spelt);
    free(typed);
    return is_read;
}

static bool read_vertices(ox_comm *comm, const uint8_t choices[CHOICES], ox_span text) {
    ox_naming naming = {.is_text = choices[1] & 1};
    ox_vertex_list list = {0};
    write_file("v.txt", text);
    const bool is_read = is_accepted(ox_vertex_list_read(&list, comm, "v.txt", "sssp", &naming));
    require(!is_read ||
                (ox_vertex_list_drop_repeats(&list, &(ox_name){0}) == OX_OK && list.count > 0 &&
                 (!naming.is_text || list.count == naming.mentioned.count)),
            "a list has lost a vertex");
    free(list.names);
    ox_naming_free(&naming);
    return is_read;
}

static ox_status unpack(ox_source **source, const char *path, size_t room, ox_text *text) {
    OX_TRY(ox_source_open(source, path));
    for (size_t got = 1; got > 0 && text->length < MOST_UNPACKED;) {
        char bytes[MOST_UNPACKED];
        OX_TRY(ox_source_read(*source, bytes, OX_MIN(room, MOST_UNPACKED - text->length), &got));
        ox_text_add_bytes(text, bytes, got);
    }
    return OX_OK;
}

// A packed file must give the same text in small pieces as at once, and so must its pipe.
static bool read_packed(ox_comm *comm, const uint8_t choices[CHOICES], ox_span text) {
    enum { AT_ONCE, IN_PIECES, PIPED, WAYS };
    ox_text texts[WAYS] = {{0}};
    bool is_read[WAYS];
    ox_shown path;
    write_file("packed", text);
    const int descriptor = write_pipe(text, &path);
    for (int way = 0; way < WAYS; way++) {
        ox_source *source = NULL;
        is_read[way] =
            is_accepted(unpack(&source, way == PIPED ? path.text : "packed",
                               way == AT_ONCE ? MOST_UNPACKED : 1U + choices[2], &texts[way]));
        ox_source_close(source);
        require(!is_read[way] || !is_read[AT_ONCE] || are_same_text(&texts[way], &texts[AT_ONCE]),
                "a file unpacks in two ways");
    }
    close(descriptor);
    for (int way = 0; way < WAYS; way++)
        ox_text_free(&texts[way]);
    return is_read[AT_ONCE];
}

// In the order of fuzz.sh's letters, from 'a'.
static struct {
    const char *name;
    fuzz_reader *read;
    size_t inputs, accepted;
} readers[] = {{.name = "graphs", .read = read_graph},
               {.name = "events", .read = read_events},
               {.name = "updates", .read = read_updates},
               {.name = "resumed updates", .read = resume_updates},
               {.name = "demand", .read = read_demand},
               {.name = "coordinates", .read = read_coordinates},
               {.name = "costs", .read = read_cost},
               {.name = "vertices", .read = read_vertices},
               {.name = "packed files", .read = read_packed}};

static void report(void) {
    for (size_t i = 0; i < OX_COUNT_OF(readers); i++)
        fprintf(stderr, "%s: %zu inputs, %zu accepted\n", readers[i].name, readers[i].inputs,
                readers[i].accepted);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ox_comm comm;
    if (comm.ranks == 0)
        require(ox_comm_open(&comm, NULL) == OX_OK && atexit(report) == 0, "cannot start");
    if (size <= CHOICES)
        return 0;
    const size_t i = (uint8_t)(data[0] - 'a') % OX_COUNT_OF(readers);
    readers[i].inputs++;
    readers[i].accepted += readers[i].read(
        &comm, data + 1, (ox_span){(const char *)data + 1 + CHOICES, (const char *)data + size});
    return 0;
}
