// Study files: YAML with the options of `oxbow run` as keys.
#include <errno.h>
#include <yaml.h>

#include "base/memory.h"
#include "cli/options.h"
#include "io/streams/files.h"

typedef struct {
    ox_options *options;
    yaml_document_t document;
    ox_text value;
} study;

static size_t line_of(const yaml_node_t *node) {
    return node->start_mark.line + 1;
}

static ox_status refuse_at(const study *self, const yaml_node_t *node, const char *cause) {
    return OX_REFUSE("%s:%zu: %s", self->options->study, line_of(node), cause);
}

// Appends one value. A path is relative to the study file.
static ox_status add_scalar(study *self, const ox_option *option, const yaml_node_t *node,
                            bool is_item) {
    if (node->type != YAML_SCALAR_NODE)
        return refuse_at(self, node, "a single value belongs here");
    const char *text = (const char *)node->data.scalar.value;
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (strcmp(text, "null") == 0 || strcmp(text, "~") == 0))
        return refuse_at(self, node, "the value is null; leave the line out instead");
    const char *path = self->options->study, *slash = strrchr(path, '/');
    if ((option->traits & OX_IS_PATH) != 0 && slash != NULL && text[0] != '/' && text[0] != '\0' &&
        strcmp(text, "-") != 0)
        ox_text_add_bytes(&self->value, path, (size_t)(slash + 1 - path));
    if ((option->traits & OX_HAS_NAMES) != 0 && is_item &&
        strspn(text, "0123456789, ") < strlen(text))
        ox_text_add_csv(&self->value, text);
    else
        ox_text_add(&self->value, "%s", text);
    return self->value.status;
}

static ox_status commit_value(study *self, const ox_option *option, const yaml_node_t *node) {
    const ox_status status =
        ox_options_add(self->options, option, ox_text_string(&self->value), line_of(node));
    self->value.length = 0;
    return status;
}

// A YAML list repeats the option, or makes one list between commas.
static ox_status take_value(study *self, const ox_option *option, const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE || (option->traits & (OX_REPEATS | OX_IS_LIST)) == 0) {
        OX_TRY(add_scalar(self, option, node, false));
        return commit_value(self, option, node);
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        const yaml_node_t *element = yaml_document_get_node(&self->document, *item);
        if (self->value.length > 0)
            ox_text_add(&self->value, ",");
        OX_TRY(add_scalar(self, option, element, true));
        if ((option->traits & OX_REPEATS) != 0)
            OX_TRY(commit_value(self, option, element));
    }
    return self->value.length > 0 ? commit_value(self, option, node) : OX_OK;
}

static ox_status take_document(study *self) {
    const yaml_node_t *root = yaml_document_get_root_node(&self->document);
    if (root == NULL)
        return OX_OK;
    if (root->type != YAML_MAPPING_NODE)
        return refuse_at(self, root,
                         "a study file holds 'option: value' lines; a graph goes after --graph");
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&self->document, pair->key);
        const ox_option *option;
        if (key->type != YAML_SCALAR_NODE)
            return refuse_at(self, key, "an option's name belongs here");
        if (strcmp((const char *)key->data.scalar.value, "sweep") == 0)
            continue; // it is for oxbow-study
        if (ox_options_find(self->options, (const char *)key->data.scalar.value, "", &option) !=
            OX_OK)
            return refuse_at(self, key, ox_message());
        const ox_setting *earlier = ox_options_setting(self->options, option->name);
        if (earlier == NULL || earlier->line != 0)
            OX_TRY(take_value(self, option, yaml_document_get_node(&self->document, pair->value)));
    }
    return OX_OK;
}

static ox_status parse_document(study *self, yaml_parser_t *parser, bool is_first) {
    if (!yaml_parser_load(parser, &self->document))
        return OX_REFUSE("%s:%zu: this is not a YAML study file: %s", self->options->study,
                         parser->problem_mark.line + 1,
                         parser->problem != NULL ? parser->problem : "out of memory");
    const yaml_node_t *root = yaml_document_get_root_node(&self->document);
    const bool is_extra = !is_first && root != NULL && root->type != YAML_SCALAR_NODE;
    const ox_status status = is_first   ? take_document(self)
                             : is_extra ? refuse_at(self, root, "a study file is one YAML document")
                                        : OX_OK;
    yaml_document_delete(&self->document);
    ox_text_free(&self->value);
    return status;
}

ox_status ox_options_read_study(ox_options *options, const char *path) {
    options->study = path;
    OX_TRY(ox_check_input(path));
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return OX_REFUSE("%s: %s", path, strerror(errno));
    yaml_parser_t parser;
    ox_status status = yaml_parser_initialize(&parser) ? OX_OK : ox_out_of_memory(1, sizeof parser);
    if (status == OX_OK) {
        yaml_parser_set_input_file(&parser, file);
        study self = {.options = options};
        status = parse_document(&self, &parser, true);
        if (status == OX_OK)
            status = parse_document(&self, &parser, false);
        yaml_parser_delete(&parser);
    }
    fclose(file);
    return status;
}
