#include "base/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

/* Insertions, deletions, changes and swaps of neighbours count one each; case does not count. */
static int edit_distance(const char *from, const char *to) {
    size_t from_length = strnlen(from, NAME_MAX);
    size_t to_length = strnlen(to, NAME_MAX);
    int64_t rows[3][NAME_MAX + 1] = {{0}};
    for (size_t i = 0; i <= from_length; i++) {
        int64_t *row = rows[i % 3];
        const int64_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= to_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (int64_t)(i + j);
                continue;
            }
            int changed = tolower((unsigned char)from[i - 1]) != tolower((unsigned char)to[j - 1]);
            row[j] = smaller(above[j - 1] + changed, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                row[j] = smaller(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return (int)rows[from_length % 3][to_length];
}

struct nearest nearest_to(const char *typed) {
    return (struct nearest){.typed = typed, .distance = INT_MAX};
}

void nearest_offer(struct nearest *nearest, const char *candidate) {
    int distance = edit_distance(nearest->typed, candidate);
    /* An abbreviation is as good a lead as a single slip. */
    size_t length = strlen(nearest->typed);
    if (distance > 1 && length >= 3 && strncmp(nearest->typed, candidate, length) == 0)
        distance = 1;
    if (distance < nearest->distance) {
        nearest->distance = distance;
        snprintf(nearest->best, sizeof nearest->best, "%s", candidate);
    }
}
