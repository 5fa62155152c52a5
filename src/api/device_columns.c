#include "api/device_columns.h"

#include "kernels/graph/kernels.h"

enum { ALIGNED_ROWS = 32 }; // DLPack wants each array at a multiple of 256 bytes

ox_status ox_device_columns_allocate(ox_device_columns *columns, size_t rows, uint32_t count) {
    ox_device *device = columns->device;
    OX_TRY(ox_device_status(device));
    columns->backend = device->backend;
    columns->gpu = device->backend->get_current != NULL ? device->backend->get_current() : NULL;
    columns->rows = rows;
    columns->stride = (rows / ALIGNED_ROWS + 1) * ALIGNED_ROWS;
    const size_t bytes = count * columns->stride * sizeof *columns->values;
    columns->values = device->backend->allocate(device, bytes);
    return columns->values != NULL ? OX_OK
                                   : OX_FAIL("out of memory on %s for a table of %s", device->model,
                                             ox_show_bytes((double)bytes).text);
}

ox_status ox_device_columns_take(void *context, const ox_listed *part) {
    ox_device_columns *columns = context;
    if (columns->values == NULL)
        OX_TRY(ox_device_columns_allocate(columns, part->total, part->words));
    const ox_split_columns_work work = {{(uint64_t *)part->records, part->count, part->words},
                                        columns->values + part->first,
                                        columns->stride};
    OX_LAUNCH(columns->device, split_columns, &work, .count = part->count);
    return OX_OK;
}

void ox_device_columns_free(ox_device_columns *columns) {
    if (columns->values == NULL)
        return;
    const ox_backend *backend = columns->backend;
    void *current = columns->gpu != NULL ? backend->get_current() : NULL;
    if (columns->gpu != NULL)
        backend->set_current(columns->gpu);
    backend->release(NULL, columns->values);
    if (columns->gpu != NULL)
        backend->set_current(current);
    columns->values = NULL;
}
