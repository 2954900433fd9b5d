/* The kernel's one-line files. */
#ifndef HOIST_BASE_SYSFS_H
#define HOIST_BASE_SYSFS_H

/* The number in the first (0) or second (1) space-separated field of a file, or 0. */
long sysfs_number(const char *folder, const char *name, int field);

#endif
