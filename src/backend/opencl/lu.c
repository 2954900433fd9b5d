/* The steps of LU that are not level 3. */
#include "backend/opencl/launch.h"

hoist_status opencl_swap_rows(struct device *device, const struct device_matrix *matrix,
                              const char *pivots, struct range rows, bool backwards) {
    struct place place = place_of(opencl_of(device), pivots);
    struct launch launch = launch_begin(main_lane(device), KERNEL_SWAP_ROWS, matrix->type);
    give_integer(&launch, matrix->rows);
    give_integer(&launch, matrix->columns);
    give_integer(&launch, backwards ? range_end(rows) - 1 : rows.first);
    give_integer(&launch, rows.count);
    give_integer(&launch, backwards ? -1 : 1);
    give_buffer(&launch, place.memory);
    give_integer(&launch, (int64_t)(place.offset / sizeof(int64_t)));
    give_view(&launch, matrix_view((struct matrix){matrix->data, matrix->ld}, 0));
    return launch_end(&launch, divide_up(matrix->columns, COLUMNS_AT_ONCE) * GROUP);
}

hoist_status opencl_factor_panel(struct device *device, const struct device_matrix *panel,
                                 char *pivots, int64_t top) {
    /* Each group repeats the search for pivots. */
    enum { MOST_ROW_GROUPS = 16 };
    struct lane lane = main_lane(device);
    int64_t ld = round_up(panel->rows, GROUP);
    int64_t bytes = ld * panel->columns * element_size(panel->type);
    char *scratch = NULL;
    TRY(own_scratch(lane, 2 * bytes, &scratch));
    struct view whole = matrix_view((struct matrix){panel->data, panel->ld}, 0);
    struct view copies[] = {matrix_view((struct matrix){scratch, ld}, 0),
                            matrix_view((struct matrix){scratch + bytes, ld}, 0)};
    TRY(combine(lane, (struct shape){panel->type, panel->rows, panel->columns},
                (struct scalar){1, 0}, whole, (struct scalar){0}, copies[0]));
    int64_t row_groups = smaller(ld / GROUP, MOST_ROW_GROUPS);
    struct place place = place_of(lane.device, pivots);
    for (int64_t turn = 0, first = 0; first < panel->columns; turn++, first += STEPS_AT_ONCE) {
        struct launch launch = launch_begin(lane, KERNEL_ELIMINATE, panel->type);
        give_integer(&launch, first);
        give_integer(&launch, panel->rows);
        give_integer(&launch, panel->columns);
        give_integer(&launch, row_groups);
        give_integer(&launch, top);
        give_buffer(&launch, place.memory);
        give_integer(&launch, (int64_t)(place.offset / sizeof(int64_t)));
        give_view(&launch, whole);
        give_view(&launch, copies[turn % 2]);
        give_view(&launch, copies[1 - turn % 2]);
        int64_t later = larger(panel->columns - first - STEPS_AT_ONCE, 1);
        TRY(launch_end(&launch, (row_groups * divide_up(later, COLUMNS_AT_ONCE) + 1) * GROUP));
    }
    return HOIST_OK;
}
