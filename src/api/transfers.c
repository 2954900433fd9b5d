/* Uploads and downloads. */
#include "api/steps.h"

static hoist_status transfer_matrix(struct request *request, enum direction direction,
                                    const hoist_matrix *stored, const void *host, int64_t ld) {
    const char *host_name = direction == TO_DEVICE ? "from" : "to";
    struct device_matrix matrix =
        take_stored_matrix(request, direction == TO_DEVICE ? "to" : "from", stored).matrix;
    hoist_matrix on_host = hoist_host_matrix(stored->type, host, matrix.rows, matrix.columns, ld);
    check_matrix_shape(request, host_name, &on_host);
    if (!is_empty(matrix))
        given(request, host_name, host);
    struct region region = array_like(matrix, on_host.data);
    region.ld = ld;
    move_matrix(request, direction, region, matrix_of(matrix));
    return request_end(request);
}

hoist_status hoist_matrix_upload(hoist_context *context, hoist_matrix to, const void *from,
                                 int64_t ld) {
    struct request request = request_begin(context, __func__);
    return transfer_matrix(&request, TO_DEVICE, &to, from, ld);
}

hoist_status hoist_matrix_download(hoist_context *context, hoist_matrix from, void *to,
                                   int64_t ld) {
    struct request request = request_begin(context, __func__);
    return transfer_matrix(&request, FROM_DEVICE, &from, to, ld);
}

static hoist_status transfer_vector(struct request *request, enum direction direction,
                                    const hoist_vector *stored, const void *host) {
    struct vector_argument x =
        take_stored_vector(request, direction == TO_DEVICE ? "to" : "from", stored);
    if (x.length > 0)
        given(request, direction == TO_DEVICE ? "from" : "to", host);
    request->type = moved_type(stored->type);
    move_vector(request, direction, host, &x);
    return request_end(request);
}

hoist_status hoist_vector_upload(hoist_context *context, hoist_vector to, const void *from) {
    struct request request = request_begin(context, __func__);
    return transfer_vector(&request, TO_DEVICE, &to, from);
}

hoist_status hoist_vector_download(hoist_context *context, hoist_vector from, void *to) {
    struct request request = request_begin(context, __func__);
    return transfer_vector(&request, FROM_DEVICE, &from, to);
}
