// Files of demand as modellers have them: each gives the pairs of its clean twin, or says why not.
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "io/demand/demand.h"
#include "io/records/labels.h"
#include "tests/support/harness.h"

typedef struct {
    bool is_text;
    ox_text pairs;
    uint64_t count;
    double sum;
} listing;

// Refuses 99 trips, as a caller would refuse a vertex.
static ox_status list_pair(void *context, const ox_trips *pair) {
    listing *list = context;
    if (pair->trips == 99)
        return OX_REFUSE("not %s on line %d", ox_excerpt_of(pair->source_text).text,
                         (int)pair->line);
    if (!list->is_text)
        ox_text_add(&list->pairs, "%d>%d", (int)pair->source, (int)pair->target);
    else if (pair->source == ox_key_of(pair->source_text) &&
             pair->target == ox_key_of(pair->target_text))
        ox_text_add(&list->pairs, "%s>%s", ox_excerpt_of(pair->source_text).text,
                    ox_excerpt_of(pair->target_text).text);
    ox_text_add(&list->pairs, "=%g ", pair->trips);
    list->count++;
    list->sum += pair->trips;
    return OX_OK;
}

static const char *saved(const char *name, const char *bytes, size_t count) {
    const char *path = harness_path(0, name);
    gzFile file = gzopen(path, ox_has_suffix(name, ".gz") ? "wb" : "wT");
    assert_true(file != NULL && gzwrite(file, bytes, (unsigned)count) == (int)count &&
                gzclose(file) == Z_OK);
    return path;
}

static void expect_pairs(const char *path, bool is_text, const char *pairs, const char *shown) {
    listing list = {.is_text = is_text};
    const ox_status status = ox_demand_read(path, is_text, list_pair, &list);
    if (status != OX_OK || strcmp(ox_text_string(&list.pairs), pairs) != 0)
        fail_msg("%s gives %s", shown, status == OX_OK ? list.pairs.data : ox_message());
    ox_text_free(&list.pairs);
}

static void expect_twins(const char *const *files, size_t count, bool is_text, const char *pairs) {
    for (size_t i = 0; i < count; i++)
        expect_pairs(saved("d.txt", files[i], strlen(files[i])), is_text, pairs, files[i]);
}

static void numbered_zones_read_as_their_clean_twin(void **state) {
    static const char *const files[] = {
        "source,target,trips\n1,2,3.5\n2,1,0\n",
        "1 2 3.5\n\n2 1 0",
        "1\t\t2\t3.5\n2 \t1\t0\n",
        "\xef\xbb\xbfOrigin,Destination,Demand\r\n1,2,3.5\r\n2,1,0\r\n,,\r\n",
        "sep=;\nvon;nach;Fahrten\n1;2;3,5\n2;1;0\n",
        "1;2;3,5\n2;1;0\n",
        "Origin Zone\tDest Zone\tTotal trips\n1\t2\t3,5\n2\t1\t0\n",
        "volume,d_zone_id,o_zone_id\n3.5,2,1\n0,1,2\n",
        "to,flow,from,mode,free_flow_time\n2,3.5,1,\"car, #2\",7\n1,0,2\n",
        "Morning peak,,\nas the survey has it\n,,\no,d,trips\n1,2,3.5\n2,1,0\n",
        "o,d,commuters,value_of_time\n1,2,3.5,77\n2,1,0,77\n",
        "o,d,am,pm,total\n1,2,1,2.5,3.5\n2,1,0,0,0\n",
        "O,D,Ton\n1,2,3.5\n2,1,0\n",
        "OTAZ,DTAZ,car_trips,trips\n1,2,1,3.5\n2,1,1,0\n",
        "origin_name,destination_name,origin,destination,count\na,b,1,2,3.5\nb,a,2,1,0\n",
        ",source,target,trips\n0,1.0,2.0,3.5\n1,2.0,1.0,0.0\n",
        "Unnamed: 0,i,j,value\n0,1,2,3.5\n1,2,1,0\n",
        "\"\",\"Var1\",\"Var2\",\"Freq\"\n\"1\",\"1\",\"2\",3.5\n\"2\",\"2\",\"1\",0\n",
        "\"from\" \"to\" \"trips\"\n\"7\" 1 2 3.5\n\"9\" 2 1 0\n",
        "from to trips\n1 1 2 3.5\n2 2 1 0\n",
        "# morning\n# target source trips\n2.0e+00 1.0e+00 3.5e+00\n1 2 -0 # none\n",
        "# from one zone to another\n1,2,3.5\n2,1,0\n",
        ("<NUMBER OF ZONES> 3\n<TOTAL OD FLOW> 3.5\n<END OF METADATA>\n\n~ note\nOrigin \t1 \n"
         "\t2 :\t3.50; ~ more\nOrigin 3\n\nOrigin 2\n 1:0.0\n"),
        "~ bare\nOrigin 1\n2 : 35e-1;\norigin 2  1 : 0 ;\n",
        "<TOTAL OD FLOW> 4\nOrigin 1\n2 : 3,5;\nOrigin 2\n1 : 0;\n",
        "<TOTAL OD FLOW> 1.00\nOrigin 1\n2 : 3.5;\nOrigin 2\n1 : 0;\n"};
    static const char twin[] = "1>2=3.5 2>1=0 ",
                      wide[] = "\xff\xfe"
                               "1\0\t\0002\0\t\0003\0.\0005\0\r\0\n\0002\0\t\0001\0\t\0000\0";
    expect_twins(files, OX_COUNT_OF(files), false, twin);
    expect_pairs(saved("d.csv.gz", files[0], strlen(files[0])), false, twin, "gzip");
    expect_pairs(saved("d.txt", wide, sizeof wide - 1), false, twin, "UTF-16");
}

static void labels_stay_as_they_are(void **state) {
    static const char *const files[] = {
        "source,target,trips\n\"Elm, N\",007,2\n#1,1.0,3\n", "\"Elm, N\" 007 2\n# note\n#1 1.0 3\n",
        "Elm, N\t007\t2\n#1\t1.0\t3\n", ";demand;to;from\n0;2;007;Elm, N\n1;3;1.0;#1\n"};
    static const char *const plain[] = {"A,B,3\n", "A,B,trips\nA,B,3\n", "<X>\nOrigin A\nB : 3;\n"};
    expect_twins(files, OX_COUNT_OF(files), true, "Elm, N>007=2 #1>1.0=3 ");
    expect_twins(plain, OX_COUNT_OF(plain), true, "A>B=3 ");
}

static void expect_refusal(const char *path, bool is_text, const char *cause) {
    listing list = {.is_text = is_text};
    const ox_status status = ox_demand_read(path, is_text, list_pair, &list);
    if (status != OX_BAD_INPUT || strstr(ox_message(), cause) == NULL)
        fail_msg("expected '%s', but got %s", cause,
                 status == OX_OK ? list.pairs.data : ox_message());
    ox_text_free(&list.pairs);
}

static void bad_files_are_refused_with_the_cause(void **state) {
    static const struct {
        const char *file, *cause;
        bool is_text;
    } cases[] = {
        {"", "has no pairs"},
        {"source,target,trips\n", "has no pairs"},
        {"<NUMBER OF ZONES> 2\nOrigin 1\n", "has no pairs"},
        {"1,2,3\n\n7,1,99\n", "d.txt:3: not 7 on line 3"},
        {"Origin 7\n1 : 1;\n2 : 1; 3 : 99;\n", "d.txt:3: not 7 on line 3"},
        {"1,2,-3\n", "d.txt:1: the trips from 1 to 2 are '-3'"},
        {"1,2,3\n#N/A,2,3\n", "d.txt:2: '#N/A' is a spreadsheet's error value"},
        {"1,2,inf\n", "are 'inf'"},
        {"1,2,1e999\n", "are '1e999'"},
        {"1,2,NaN\n", "are 'NaN'"},
        {"1,2,3\n2,1,\n", "d.txt:2: the trips from 2 to 1 are missing"},
        {"A,B,NA\nB,A,1\n", "from A to B are missing", true},
        {"Origin 1\n2 : ; 3 : 1;\n", "from 1 to 2 are missing"},
        {"1,2,3\n,1,3\n", "a vertex is missing"},
        {"o,d,trips\nA,2,3\n", "d.txt:2: 'A' is not a vertex"},
        {"o,d,trips\n1,2,\"1,200\"\n", "could mark thousands"},
        {"1;2;1.200\n2;1;3,5\n", "d.txt:1: other trips have a decimal comma"},
        {"1;2;350\n2;1;1.200\n", "d.txt:2: other trips have a decimal comma"},
        {"o,d,trips\n1,2,3,5\n", "4 fields, but the table has 3"},
        {"o d trips\n1 2 3 5\n1 3 4 5\n", "the first is not their number"},
        {"o d km trips\n1 2 3\n", "3 fields, but the table has 4"},
        {"1,2\n", "is not a source, a target and trips"},
        {"0,1,2,3.5\n", "4 columns and no header"},
        {"A,B,3,x\nB,A,3,4\n", "4 columns and no header", true},
        {"o,d,car,truck\n1,2,3,4\n", "d.txt:1: either of the columns 'car' and 'truck'"},
        {"o,d,car,truck_trips\n1,2,3,4\n", "either of the columns 'car' and 'truck_trips'"},
        {"o,d,am,pm,total_time\n1,2,3,4,5\n", "either of the columns 'am' and 'pm'"},
        {"from,to,origin,destination,trips\n1,2,3,4,5\n", "the pairs could be"},
        {",1,2\n1,0,5\n2,5,0\n", "is a square matrix"},
        {"zone;1;2;3\n1;0;5;1\n", "is a square matrix"},
        {",A,B,C\nA,0,1,2\n", "is a square matrix", true},
        {"\"A\" \"B\" \"C\"\n\"A\" 0 1 2\n", "is a square matrix", true},
        {"node,x,y\n1,2,3\n", "no two columns are called"},
        {"source,target,distance\n1,2,3\n", "a network's edges"},
        {"source,target,weight\n1,2,3\n", "a network's edges"},
        {"from,to,capacity,volume\n1,2,3,4\n", "a network's edges"},
        {"<NUMBER OF ZONES> 1\n<NUMBER OF LINKS> 1\n", "is a TNTP network"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 3\n", "Matrix Market"},
        {"p sp 2 1\na 1 2 3\n", "is a DIMACS graph"},
        {"\x89HDF\r\n\x1a\n", "Open Matrix"},
        {"<TOTAL OD FLOW> 8.0\nOrigin 1\n2 : 3.5; 3 : 4", "d.txt:1: <TOTAL OD FLOW> is 8, but"},
        {"Origin 1\n2 : 3.5; 3", "cut short?"},
        {"<END OF METADATA>\n2 : 3.5;\n", "before any line such as 'Origin 1'"},
        {"Origin 1\n2 : 1;\n<NUMBER OF ZONES> 2\n", "one matrix"}};
    for (size_t i = 0; i < OX_COUNT_OF(cases); i++)
        expect_refusal(saved("d.txt", cases[i].file, strlen(cases[i].file)), cases[i].is_text,
                       cases[i].cause);
    expect_refusal(saved("d.bin", "1,2\0", 4), false, "is not text");
    expect_refusal(saved("a_flow.tntp", "From To Volume\n1 2 3\n", 21), false, "flows on links");
}

static void anaheim_has_its_published_total(void **state) {
    char path[PATH_MAX];
    listing list = {0};
    const char *data = getenv("OXBOW_DATA");
    snprintf(path, sizeof path, "%s/transport/Anaheim_trips.tntp", data != NULL ? data : "");
    if (!ox_is_regular_file(path))
        skip();
    assert_ok(ox_demand_read(path, false, list_pair, &list));
    assert_int_equal(list.count, 38 * 37);
    assert_true(fabs(list.sum - 104694.4) < 1e-6);
    ox_text_free(&list.pairs);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbered_zones_read_as_their_clean_twin),
        cmocka_unit_test(labels_stay_as_they_are),
        cmocka_unit_test(bad_files_are_refused_with_the_cause),
        cmocka_unit_test(anaheim_has_its_published_total),
    };
    return harness_main(words, tests, OX_COUNT_OF(tests));
}
