// A study's signature: the settings on which its results depend, which a resumed run must repeat.
// It is a list of strings, each "name" or "name=value", in which a default has no term and equal
// values are written alike.
#ifndef OX_IO_OPTIONS_SIGNATURE_H
#define OX_IO_OPTIONS_SIGNATURE_H

#include "io/records/naming.h"

// Each adds a term, unless its list is empty or its number is the `usual` one.
void ox_signature_add_numbers(ox_text *signature, const char *name, const uint64_t *numbers,
                              size_t count);
void ox_signature_add_number(ox_text *signature, const char *name, uint64_t number, uint64_t usual);
void ox_signature_add_names(ox_text *signature, const char *name, const ox_naming *naming,
                            const ox_name *names, size_t count);
// For a value whose case and spaces do not matter.
void ox_signature_add_words(ox_text *signature, const char *name, const char *words);

bool ox_signature_has(const ox_text *signature, const char *term);
void ox_signature_remove(ox_text *signature, const char *term);
// Refuses one that differs from that of the checkpoint at `path`, and says how.
ox_status ox_signature_compare(const ox_text *signature, const ox_text *stored, const char *path);

#endif
