#include "io/h5_read.h"

#include <hdf5.h>

#include "base/memory.h"
#include "io/files.h"

bool ox_is_h5_file(const char *path) {
    static const char magic[] = "\x89HDF\r\n\x1a\n";
    char head[sizeof magic - 1];
    FILE *file = ox_is_regular_file(path) ? fopen(path, "rb") : NULL;
    if (file == NULL)
        return false;
    const bool whole = fread(head, 1, sizeof head, file) == sizeof head;
    fclose(file);
    return whole && memcmp(head, magic, sizeof head) == 0;
}

static ox_status damaged(const ox_h5_reader *reader, const char *what) {
    return OX_REFUSE("%s: cannot read %s: %s", reader->path, what, ox_h5_cause());
}

static ox_status check_version(const ox_h5_reader *reader, ox_text *version) {
    OX_TRY(ox_h5_read_note(reader, "/", "format_version", version, NULL));
    if (version->length == 0)
        return OX_REFUSE("%s is HDF5, but not Oxbow's: it has no format_version", reader->path);
    const long number = strtol(version->data, NULL, 10);
    if (number < 1 || number > OX_FORMAT_VERSION)
        return OX_REFUSE("%s has format version %s, and this Oxbow reads up to version %d",
                         reader->path, version->data, OX_FORMAT_VERSION);
    return OX_OK;
}

ox_status ox_h5_open(ox_h5_reader *reader, const char *path) {
    *reader = (ox_h5_reader){.path = path};
    OX_TRY(ox_check_input(path));
    if (!ox_is_h5_file(path))
        return OX_REFUSE("%s is not an HDF5 file", path);
    ox_h5_prepare();
    reader->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (reader->file < 0)
        return OX_REFUSE("%s: the HDF5 file is truncated or damaged (%s)", path, ox_h5_cause());
    ox_text version = {0};
    const ox_status status = check_version(reader, &version);
    ox_text_free(&version);
    return status;
}

void ox_h5_close(ox_h5_reader *reader) {
    if (reader->file > 0)
        H5Fclose(reader->file);
    reader->file = 0;
}

bool ox_h5_has(const ox_h5_reader *reader, const char *path) {
    return H5Lexists(reader->file, path, H5P_DEFAULT) > 0;
}

// Takes over the handle.
static ox_h5_type classify(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    const bool is_unsigned = kind == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_NONE;
    H5Tclose(type);
    if (kind == H5T_INTEGER || kind == H5T_ENUM)
        return is_unsigned ? OX_H5_COUNT : OX_H5_NAME;
    return kind == H5T_FLOAT ? OX_H5_REAL : OX_H5_TEXT;
}

ox_status ox_h5_inspect(const ox_h5_reader *reader, const char *path, int dimensions,
                        ox_h5_shape *shape, ox_h5_type *type) {
    const hid_t dataset = H5Dopen2(reader->file, path, H5P_DEFAULT);
    if (dataset < 0)
        return damaged(reader, path);
    *shape = ox_h5_shape_of(dataset);
    if (type != NULL)
        *type = classify(H5Dget_type(dataset));
    H5Dclose(dataset);
    if (shape->dimensions != dimensions)
        return OX_REFUSE("%s: %s has %d dimensions, not %d", reader->path, path, shape->dimensions,
                         dimensions);
    return OX_OK;
}

ox_status ox_h5_expect(const ox_h5_reader *reader, const char *path, ox_h5_shape shape) {
    ox_h5_shape found;
    OX_TRY(ox_h5_inspect(reader, path, shape.dimensions, &found, NULL));
    if (memcmp(found.size, shape.size, sizeof shape.size) != 0)
        return OX_REFUSE("%s: the size of %s does not match the datasets beside it", reader->path,
                         path);
    return OX_OK;
}

ox_status ox_h5_read(const ox_h5_reader *reader, const char *path, ox_h5_type type, ox_h5_run run,
                     void *records, size_t word) {
    const hid_t dataset = H5Dopen2(reader->file, path, H5P_DEFAULT);
    if (dataset < 0)
        return damaged(reader, path);
    const bool done = ox_h5_transfer(dataset, ox_h5_memory_type(type), run, records, word, false);
    H5Dclose(dataset);
    return done ? OX_OK : OX_REFUSE("%s: cannot read %s: %s", reader->path, path, ox_message());
}

ox_status ox_h5_read_strings(const ox_h5_reader *reader, const char *path, ox_text *strings) {
    ox_h5_shape shape;
    OX_TRY(ox_h5_inspect(reader, path, 1, &shape, NULL));
    const hid_t dataset = H5Dopen2(reader->file, path, H5P_DEFAULT), stored = H5Dget_type(dataset);
    const size_t width = OX_MAX(H5Tget_size(stored), 1);
    const hid_t type = ox_h5_string_type(width);
    char *padded = ox_allocate(shape.size[0], width);
    ox_status status = padded != NULL ? OX_OK : OX_FAILED;
    if (status == OX_OK && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded) < 0)
        status = damaged(reader, path);
    for (uint64_t i = 0; i < shape.size[0] && status == OX_OK; i++) {
        ox_text_add_bytes(strings, padded + i * width, strnlen(padded + i * width, width));
        ox_text_add_bytes(strings, "", 1);
    }
    free(padded);
    H5Tclose(type);
    H5Tclose(stored);
    H5Dclose(dataset);
    return status != OX_OK ? status : strings->status;
}

static bool read_text_note(hid_t attribute, ox_text *value) {
    const hid_t type = H5Aget_type(attribute);
    const bool varying = H5Tis_variable_str(type) > 0; // as h5py writes
    char *fixed = varying ? NULL : ox_allocate(H5Tget_size(type) + 1, 1), *pointed = NULL;
    const bool done = H5Tget_class(type) == H5T_STRING && (varying || fixed != NULL) &&
                      H5Aread(attribute, type, varying ? (void *)&pointed : fixed) >= 0;
    const char *text = varying ? pointed : fixed;
    if (done && text != NULL)
        ox_text_add(value, "%s", text);
    H5free_memory(pointed);
    free(fixed);
    H5Tclose(type);
    return done;
}

static bool read_note(hid_t attribute, ox_h5_type kind, ox_text *value) {
    const hid_t space = H5Aget_space(attribute);
    const bool is_single = H5Sget_simple_extent_npoints(space) == 1;
    H5Sclose(space);
    if (!is_single || kind == OX_H5_TEXT)
        return is_single && read_text_note(attribute, value);
    uint64_t bits = 0;
    if (H5Aread(attribute, ox_h5_memory_type(kind), &bits) < 0)
        return false;
    const bool is_negative = kind == OX_H5_NAME && (int64_t)bits < 0;
    ox_text_add(value, "%s%s", is_negative ? "-" : "",
                (kind == OX_H5_REAL ? ox_show_exact(ox_double_of(bits))
                                    : ox_show_whole(is_negative ? -bits : bits))
                    .text);
    return true;
}

ox_status ox_h5_read_note(const ox_h5_reader *reader, const char *group, const char *name,
                          ox_text *value, ox_h5_type *type) {
    const htri_t exists = H5Aexists_by_name(reader->file, group, name, H5P_DEFAULT);
    if (exists == 0)
        return OX_OK;
    const hid_t attribute = H5Aopen_by_name(reader->file, group, name, H5P_DEFAULT, H5P_DEFAULT);
    if (attribute < 0)
        return damaged(reader, name);
    const ox_h5_type kind = classify(H5Aget_type(attribute));
    const bool done = read_note(attribute, kind, value);
    H5Aclose(attribute);
    if (type != NULL)
        *type = kind;
    return done ? value->status
                : OX_REFUSE("%s: attribute %s is not one number or string", reader->path, name);
}

static herr_t add_name(hid_t object, const char *name, const H5A_info_t *about, void *names) {
    ox_text_add_bytes(names, name, strlen(name) + 1);
    return 0;
}

ox_status ox_h5_list_notes(const ox_h5_reader *reader, const char *group, ox_text *names) {
    if (H5Aiterate_by_name(reader->file, group, H5_INDEX_NAME, H5_ITER_INC, NULL, add_name, names,
                           H5P_DEFAULT) < 0)
        return damaged(reader, "its attributes");
    return names->status;
}
