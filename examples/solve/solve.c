/* Solves a x = b on the best device present. This file is both C and C++. */
#include <hoist.h>

int main(void) {
    /*  2x +  y -  z =   8
     * -3x -  y + 2z = -11
     * -2x +  y + 2z =  -3 */
    const float columns[] = {2, -3, -2, 1, -1, 1, -1, 2, 2};
    const float right_side[] = {8, -11, -3};
    float solution[3];

    hoist_context *context;
    hoist_device device;
    HOIST_CHECK(hoist_open(HOIST_BEST, 0, &context));
    HOIST_CHECK(hoist_describe(context, &device));

    hoist_matrix a;
    hoist_matrix b;
    hoist_vector pivots;
    HOIST_CHECK(hoist_matrix_create(context, HOIST_FLOAT, 3, 3, &a));
    HOIST_CHECK(hoist_matrix_create(context, HOIST_FLOAT, 3, 1, &b));
    HOIST_CHECK(hoist_vector_create(context, HOIST_INT64, 3, &pivots));
    HOIST_CHECK(hoist_matrix_upload(context, a, columns, 3));
    HOIST_CHECK(hoist_matrix_upload(context, b, right_side, 3));

    HOIST_CHECK(hoist_lu(context, a, pivots));
    HOIST_CHECK(hoist_lu_solve(context, HOIST_NO_TRANS, a, pivots, b));
    HOIST_CHECK(hoist_matrix_download(context, b, solution, 3));

    printf("Hoist %s on %s (%s)\n", hoist_version(), device.name,
           hoist_backend_name(device.backend));
    printf("x = %.3f, y = %.3f, z = %.3f\n", solution[0], solution[1], solution[2]);

    hoist_close(context); /* frees the arrays too */
    return 0;
}
