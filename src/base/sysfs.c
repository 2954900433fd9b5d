#include "base/sysfs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long sysfs_number(const char *folder, const char *name, int field) {
    char path[PATH_MAX + 32];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *at = fgets(line, sizeof line, file);
    fclose(file);
    if (at && field > 0)
        at = strchr(at, ' ');
    return at ? strtol(at, NULL, 10) : 0;
}
