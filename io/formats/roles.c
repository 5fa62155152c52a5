// What the columns are for: by --columns, and by the words of a header.
#include <ctype.h>

#include "io/formats/formats.h"

// Each list has its surest words first.
static const char *const words_for[] = {
    [OX_SOURCE] = "source src from origin sender payer init start u",
    [OX_TARGET] = "target dst to dest destination tgt trg receiver recipient payee term end v",
    [OX_WEIGHT] = "weight weights",
    [OX_TIME] = "timestamp ts date datetime unixtime epoch createdat created",
    [OX_PERHAPS_TIME] = "time",
    [OX_TYPE] = "type",
    [OX_INDEX] = "id index idx unnamed0 edgeid linkid arcid rowid row fid",
    [OX_ID] = "label key osmid userid nodeid vertexid wayid roadid itemid uid uuid"};

static bool is_among(const char *word, const char *words, size_t *order) {
    ox_span rest = ox_span_of(words);
    for (*order = 0; rest.begin < rest.end; ++*order)
        if (ox_span_is(ox_next_word(&rest), word))
            return true;
    return false;
}

// Drops "node", "id" and the like from both ends, as in FromNodeId.
static const char *core_of(char *word) {
    static const char *const fillers[] = {"id", "name", "node", "vertex"};
    for (size_t i = 0; i < OX_COUNT_OF(fillers); i++) {
        const size_t length = strlen(fillers[i]);
        if (strlen(word) > length && ox_has_suffix(word, fillers[i]))
            word[strlen(word) - length] = '\0';
        if (strlen(word) > length && strncmp(word, fillers[i], length) == 0)
            word += length;
    }
    return word;
}

static bool ends_in_id(ox_span word) {
    const size_t length = ox_span_length(word);
    return length > 2 && ox_span_begins((ox_span){word.end - 2, word.end}, "id") &&
           (!isalpha((unsigned char)word.end[-3]) ||
            (word.end[-2] == 'I' && islower((unsigned char)word.end[-3])));
}

ox_meaning ox_meaning_of(ox_span word, size_t *order) {
    char plain[32] = "";
    size_t length = 0;
    for (const char *at = word.begin; at < word.end && length + 1 < sizeof plain; at++)
        if (isalnum((unsigned char)*at) || (*at & 0x80) != 0)
            plain[length++] = (char)tolower((unsigned char)*at);
    if (length == 0)
        return OX_INDEX;
    for (ox_meaning meaning = OX_WEIGHT; meaning < OX_UNKNOWN; meaning++)
        if (is_among(plain, words_for[meaning], order))
            return meaning;
    const char *core = core_of(plain);
    for (ox_meaning end = OX_SOURCE; end <= OX_TARGET; end++)
        if (is_among(core, words_for[end], order))
            return end;
    return ends_in_id(word) ? OX_ID : OX_UNKNOWN;
}

ox_meaning ox_end_named_by(ox_span word, size_t *order) {
    enum { AFTER_WHOLE_WORDS = 100 };
    ox_meaning meaning = ox_meaning_of(word, order);
    if (meaning <= OX_TARGET)
        return meaning;
    const char *at = word.begin;
    while (at < word.end && isalpha((unsigned char)*at) &&
           (at == word.begin || !isupper((unsigned char)*at) || isupper((unsigned char)at[-1])))
        at++;
    const ox_meaning rest = ox_meaning_of((ox_span){at, word.end}, order);
    meaning = ox_meaning_of((ox_span){word.begin, at}, order);
    *order += AFTER_WHOLE_WORDS;
    return meaning <= OX_TARGET && (rest < OX_WEIGHT || rest > OX_TYPE) ? meaning : OX_UNKNOWN;
}

bool ox_names_columns(const char *columns) {
    return columns != NULL && strchr(columns, '=') != NULL;
}

// Splits ROLE=NAME, and returns the column of that name or OX_NO_FIELD.
static uint32_t find_column(ox_span *role, ox_span *name, const ox_fields *header) {
    const char *equals = memchr(role->begin, '=', ox_span_length(*role));
    *name = ox_trim((ox_span){equals != NULL ? equals + 1 : role->end, role->end});
    *role = ox_trim((ox_span){role->begin, equals != NULL ? equals : role->end});
    for (uint32_t field = 0; field < OX_MIN(header->count, OX_MOST_FIELDS) && equals != NULL;
         field++)
        if (ox_spans_match(header->field[field], *name))
            return field;
    return OX_NO_FIELD;
}

static void split_roles(const char *columns, ox_fields *roles) {
    ox_split(ox_span_of(columns), (ox_dialect){.separator = ',', .is_text = true}, roles);
}

bool ox_has_named_columns(const char *columns, const ox_fields *header) {
    ox_fields roles;
    ox_span name;
    split_roles(columns, &roles);
    for (uint32_t i = 0; i < OX_MIN(roles.count, OX_MOST_FIELDS); i++)
        if (find_column(&roles.field[i], &name, header) == OX_NO_FIELD)
            return false;
    return true;
}

static ox_status take_role(ox_layout *layout, ox_span role, uint32_t field, uint32_t found[2]) {
    if (ox_span_is(role, "source") || ox_span_is(role, "target")) {
        layout->ends[ox_span_is(role, "target")] = field;
        found[ox_span_is(role, "target")]++;
    } else if (ox_span_is(role, "weight")) {
        OX_TRY(ox_layout_add_weight(layout, field));
    } else if (ox_span_is(role, "time")) {
        layout->time_field = field;
    } else if (!ox_span_is(role, "skip")) {
        return OX_REFUSE("--columns: '%s' is not source, target, weight, time or skip",
                         ox_excerpt_of(role).text);
    }
    layout->least_fields = OX_MAX(layout->least_fields, field + 1);
    return OX_OK;
}

ox_status ox_take_roles(ox_layout *layout, const char *columns, const ox_fields *header) {
    ox_fields roles;
    split_roles(columns, &roles);
    uint32_t found[2] = {0, 0};
    const uint32_t first = layout->tag != 0;
    if (first + roles.count > OX_MOST_FIELDS)
        return OX_REFUSE("--columns lists more than the limit of %d", OX_MOST_FIELDS - 1);
    layout->most_fields = ox_names_columns(columns) ? header->count : UINT32_MAX;
    for (uint32_t i = 0; i < roles.count; i++) {
        ox_span role = roles.field[i], name;
        const uint32_t field =
            ox_names_columns(columns) ? find_column(&role, &name, header) : first + i;
        if (field == OX_NO_FIELD && name.begin == name.end)
            return OX_REFUSE("--columns: '%s' names no column; give every role a name, or none",
                             ox_excerpt_of(role).text);
        if (field == OX_NO_FIELD)
            return OX_REFUSE("--columns: %s has no header with a column '%s'", layout->path,
                             ox_excerpt_of(name).text);
        OX_TRY(take_role(layout, role, field, found));
    }
    return found[0] == 1 && found[1] == 1 ? OX_OK
                                          : OX_REFUSE("--columns needs one source and one target");
}
