// Which options each public function has.
#ifndef OX_API_DECLARATIONS_H
#define OX_API_DECLARATIONS_H

#include "io/options/options.h"

// Checks the settings of a function, by its name without "oxbow_".
ox_status ox_options_of(const char *function, const oxbow_setting *settings, ox_options *options);

#endif
