// Matrix Market: a banner, "ROWS COLUMNS ENTRIES", and then "ROW COLUMN [VALUE]" for each entry.
#include "io/formats/formats.h"

enum { OBJECT = 1, STORAGE, VALUES, SYMMETRY, BANNER_FIELDS };

static size_t find_banner(const ox_line_sample *sample) {
    for (size_t line = 0; line < sample->count; line++) {
        const ox_span text = ox_trim(sample->lines[line].text);
        if (ox_span_begins(text, "%%MatrixMarket") || ox_span_begins(text, "%MatrixMarket"))
            return line;
        if (*text.begin != '%' && *text.begin != '#')
            break;
    }
    return sample->count;
}

bool ox_is_mtx(const ox_line_sample *sample) {
    return find_banner(sample) < sample->count;
}

bool ox_has_mtx_sizes(const ox_head *head) {
    ox_fields sizes, first;
    const size_t line = ox_head_find_data(head, 0);
    ox_sample_split(&head->sample, line, &sizes);
    ox_sample_split(&head->sample, ox_head_find_data(head, line + 1), &first);
    return sizes.count == 3 && (first.count == 2 || ox_spans_match(sizes.field[0], sizes.field[1]));
}

static bool says(const ox_fields *banner, uint32_t field, const char *word) {
    return ox_spans_match(banner->field[field], ox_span_of(word));
}

// Sets how many numbers an entry has after its place.
static ox_status take_banner(ox_head *head, const ox_fields *banner, uint32_t *values) {
    ox_layout *layout = head->layout;
    if (banner->count < BANNER_FIELDS || !says(banner, OBJECT, "matrix") ||
        !says(banner, STORAGE, "coordinate"))
        return OX_REFUSE("a graph's banner is '%%%%MatrixMarket matrix coordinate VALUES "
                         "SYMMETRY'; dense arrays are not read");
    *values = says(banner, VALUES, "pattern") ? 0 : says(banner, VALUES, "complex") ? 2 : 1;
    if (*values == 1 && !says(banner, VALUES, "integer") && !says(banner, VALUES, "real") &&
        !says(banner, VALUES, "double"))
        return OX_REFUSE("'%s' is not pattern, integer, real or complex",
                         ox_excerpt_of(banner->field[VALUES]).text);
    if (*values == 2 && layout->for_paths && head->input->columns == NULL)
        return OX_REFUSE("complex numbers are no path weights. Pass `columns` source,target for "
                         "weights of 1, or source,target,weight for the real parts");
    if (says(banner, SYMMETRY, "skew-symmetric"))
        layout->symmetry = OX_SKEW;
    else if (says(banner, SYMMETRY, "symmetric") || says(banner, SYMMETRY, "hermitian"))
        layout->symmetry = OX_SYMMETRIC;
    else if (!says(banner, SYMMETRY, "general"))
        return OX_REFUSE("'%s' is not general, symmetric, skew-symmetric or hermitian",
                         ox_excerpt_of(banner->field[SYMMETRY]).text);
    return OX_OK;
}

ox_status ox_read_mtx_head(ox_head *head) {
    const ox_line_sample *sample = &head->sample;
    const size_t banner = find_banner(sample), sizes = ox_head_find_data(head, 0),
                 first = ox_head_find_data(head, sizes + 1);
    ox_fields fields;
    ox_sample_split(sample, first, &fields);
    uint32_t values = OX_MAX(fields.count, 2) - 2;
    ox_sample_split(sample, banner, &fields);
    if (banner < sample->count && take_banner(head, &fields, &values) != OX_OK)
        return ox_sample_blame(sample, banner);
    ox_sample_split(sample, sizes, &fields);
    if (fields.count != 3) {
        ox_set_message("Matrix Market begins with 'ROWS COLUMNS ENTRIES'; `format` edges reads a "
                       "plain edge list");
        return ox_sample_blame(sample, sizes);
    }
    if (!ox_spans_match(fields.field[0], fields.field[1])) {
        ox_set_message(
            "the matrix is not square, so its rows and columns are not the same vertices");
        return ox_sample_blame(sample, sizes);
    }
    OX_TRY(ox_head_take_counts(head, sizes, &fields.field[0], &fields.field[2]));
    return ox_head_take_fields(head, first, 2 + values, 2,
                               banner < sample->count ? values % 2 : values);
}
