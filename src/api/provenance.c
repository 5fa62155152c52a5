#include "api/provenance.h"

#include <stdio.h>
#include <sys/stat.h>

#include "api/declarations.h"
#include "io/streams/digest.h"
#include "io/streams/files.h"
#include "io/tables/fields.h"

static bool leads_to(const char *recorded, size_t length, const char *out) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length, recorded);
    return ox_is_same_file(path, out);
}

// Each line of `inputs` is a digest, a space and a path. So is `own`, which is that of `out`.
static bool is_among_inputs(const char *inputs, const char *own, const char *out) {
    const size_t path_at = strcspn(own, " ") + 1;
    while (*inputs != '\0') {
        const size_t length = strcspn(inputs, "\n");
        if (length > path_at && (strncmp(inputs, own, path_at) == 0 ||
                                 leads_to(inputs + path_at, length - path_at, out)))
            return true;
        inputs += length + (inputs[length] != '\0');
    }
    return false;
}

// A quoted value may have apostrophes of its own, so any of them can be its end.
static bool quoted_leads_to(const char *value, const char *out) {
    for (const char *end = strchr(value, '\''); end != NULL; end = strchr(end + 1, '\''))
        if (leads_to(value, (size_t)(end - value), out))
            return true;
    return false;
}

// `options` is as ox_options_describe writes it: words such as --name=value or name='a value'.
static bool is_among_options(const ox_options *of_run, const char *options, const char *out) {
    while (*options != '\0') {
        const char *begin = options + strspn(options, " -");
        const ox_span name = {begin, begin + strcspn(begin, " =")};
        const bool is_quoted = strncmp(name.end, "='", 2) == 0;
        const char *value = name.end + (*name.end == '=') + is_quoted;
        const size_t length = strcspn(value, is_quoted ? "'" : " ");
        const oxbow_option *option = ox_options_find(of_run, ox_excerpt_of(name).text);
        if (option != NULL && (option->traits & OXBOW_IS_PATH) != 0 &&
            (is_quoted ? quoted_leads_to(value, out) : leads_to(value, length, out)))
            return true;
        options = value + length;
    }
    return false;
}

typedef struct {
    ox_text inputs, options; // the file's attributes
    ox_text own;
} provenance;

static ox_status spare(provenance *self, const ox_h5_reader *file, const char *out) {
    uint64_t digest;
    ox_options of_run;
    OX_TRY(ox_options_of("run", NULL, &of_run));
    OX_TRY(ox_h5_read_attribute(file, "/", "inputs", &self->inputs, NULL));
    OX_TRY(ox_h5_read_attribute(file, "/", "options", &self->options, NULL));
    OX_TRY(ox_digest_of_file(out, &digest));
    ox_digest_describe(digest, out, &self->own);
    OX_TRY(self->own.status);
    if (is_among_inputs(ox_text_string(&self->inputs), self->own.data, out) ||
        is_among_options(&of_run, ox_text_string(&self->options), out))
        return OX_REFUSE("writing %s would overwrite an input that %s was made from; choose "
                         "another name",
                         out, file->path);
    return OX_OK;
}

ox_status ox_spare_recorded_inputs(const ox_h5_reader *file, const char *out) {
    struct stat about;
    if (!ox_is_regular_file(out) || stat(out, &about) != 0 || about.st_size == 0)
        return OX_OK;
    provenance self = {0};
    const ox_status status = spare(&self, file, out);
    ox_text_free(&self.inputs);
    ox_text_free(&self.options);
    ox_text_free(&self.own);
    return status;
}
