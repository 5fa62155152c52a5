#include "io/streams/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"
#include "io/streams/files.h"

struct ox_digest {
    XXH3_state_t state;
};

ox_digest *ox_digest_new(void) {
    ox_digest *digest = aligned_alloc(_Alignof(ox_digest), sizeof *digest);
    if (digest == NULL) {
        ox_out_of_memory(1, sizeof *digest);
        return NULL;
    }
    XXH3_INITSTATE(&digest->state);
    XXH3_64bits_reset(&digest->state);
    return digest;
}

void ox_digest_add(ox_digest *digest, const void *bytes, size_t count) {
    XXH3_64bits_update(&digest->state, bytes, count);
}

uint64_t ox_digest_value(const ox_digest *digest) {
    return XXH3_64bits_digest(&digest->state);
}

uint64_t ox_digest_value_with(const ox_digest *digest, const void *bytes, size_t count) {
    ox_digest longer = *digest;
    ox_digest_add(&longer, bytes, count);
    return ox_digest_value(&longer);
}

uint64_t ox_digest_of(const void *bytes, size_t count) {
    return XXH3_64bits(bytes, count);
}

void ox_digest_describe(uint64_t digest, const char *path, ox_text *lines) {
    ox_text_add(lines, "xxh3:%016" PRIx64 " %s\n", digest, path);
}

typedef struct {
    char path[PATH_MAX];
    uint64_t value;
    int error;
} digested_file;

static void digest_file(digested_file *file) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    char buffer[1 << 16];
    ssize_t got = -1;
    while (descriptor >= 0 && (got = read(descriptor, buffer, sizeof buffer)) > 0)
        XXH3_64bits_update(&state, buffer, (size_t)got);
    file->error = got == 0 ? 0 : errno;
    file->value = XXH3_64bits_digest(&state);
    if (descriptor >= 0)
        close(descriptor);
}

ox_status ox_digest_of_file(const char *path, uint64_t *value) {
    digested_file file;
    snprintf(file.path, sizeof file.path, "%s", path);
    digest_file(&file);
    *value = file.value;
    return file.error == 0 ? OX_OK : OX_FAIL("%s: %s", path, strerror(file.error));
}

ox_status ox_describe_inputs(const char *const *inputs, size_t count, ox_text *lines) {
    digested_file *files;
    OX_NEW(files, count);
#pragma omp parallel for if (count > 1)
    for (size_t i = 0; i < count; i++) {
        ox_file_of(inputs[i], files[i].path);
        digest_file(&files[i]);
    }
    ox_status status = OX_OK;
    for (const digested_file *file = files; file < files + count && status == OX_OK; file++) {
        if (file->error == 0)
            ox_digest_describe(file->value, file->path, lines);
        status =
            file->error == 0 ? lines->status : OX_FAIL("%s: %s", file->path, strerror(file->error));
    }
    free(files);
    return status;
}
