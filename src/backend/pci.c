#include "backend/pci.h"

#include <ctype.h>
#include <stdio.h>

#include "base/sysfs.h"
#include "base/util.h"

/* Of the peak rate, as measured over PCIe 5. */
static const double LINK_EFFICIENCY = 0.8;

/* PCIe 3 x8, for a link that the kernel does not describe. */
static const double MODEST_LINK_BYTES = 6e9;

/* An idle card lowers its link's speed but keeps its width. The port above it may be slower. */
double pci_link_bytes(char *bus_id) {
    for (char *at = bus_id; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char folder[64];
    snprintf(folder, sizeof folder, "/sys/bus/pci/devices/%s", bus_id);
    int64_t gigabits = sysfs_number(folder, "max_link_speed", 0);
    int64_t port_gigabits = sysfs_number(folder, "../max_link_speed", 0);
    if (port_gigabits > 0)
        gigabits = smaller(gigabits, port_gigabits);
    int64_t lanes = sysfs_number(folder, "current_link_width", 0);
    if (gigabits <= 0 || lanes <= 0 || lanes > 32)
        return MODEST_LINK_BYTES;
    return LINK_EFFICIENCY * 1e9 / 8 * (double)(gigabits * lanes);
}
