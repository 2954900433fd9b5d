/* Finds the valid word that a mistyped one most resembles. */
#ifndef HOIST_BASE_NEAREST_H
#define HOIST_BASE_NEAREST_H

#include <limits.h>

struct nearest {
    const char *typed;
    int distance; /* edits between `typed` and `best` */
    char best[NAME_MAX + 1];
};

struct nearest nearest_to(const char *typed);
void nearest_offer(struct nearest *nearest, const char *candidate);

#endif
