// The last stage of ox_patch_fetch.
#ifndef OX_GRAPH_PATCH_BUILD_H
#define OX_GRAPH_PATCH_BUILD_H

#include "graph/patch.h"

// Sorts the fetched edges into the patch's `side` and `own`, in scratch.
void ox_patch_build(ox_device *device, ox_patch *patch);

#endif
