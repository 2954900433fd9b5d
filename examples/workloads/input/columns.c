#include "columns.h"

#include "allocate.h"
#include "messages.h"

bool *choose_columns(const char *path, const char *list, int64_t width) {
    bool *chosen = allocate_zeros(width, sizeof *chosen);
    char *end;
    for (const char *range = list ? list : "1-"; range; range = *end ? end + 1 : NULL) {
        int64_t first = strtoll(range, &end, 10);
        int64_t last = first;
        if (*end == '-')
            last = *++end ? strtoll(end, &end, 10) : width;
        if (first < 1 || last < first || last > width || (*end && *end != ','))
            FAIL(path, 0, "--columns takes a list such as 2-4,7, of columns from 1 to %" PRId64,
                 width);
        for (int64_t column = first; column <= last; column++)
            chosen[column - 1] = true;
    }
    return chosen;
}

int64_t count_chosen(const bool *chosen, int64_t width) {
    int64_t count = 0;
    for (int64_t column = 0; column < width; column++)
        count += chosen[column];
    return count;
}
