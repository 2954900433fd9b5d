#include "backend/cuda/describe.h"

#include <ctype.h>
#include <stdio.h>

#include "backend/cuda/driver.h"
#include "base/sysfs.h"

/* Of the peak rates, as measured on an H100 over PCIe 5. */
static const double PRODUCT_EFFICIENCY = 0.75;
static const double LINK_EFFICIENCY = 0.8;

/* PCIe 3 x8, for a link that the kernel does not describe. */
static const double MODEST_LINK_BYTES = 6e9;

/* An idle card lowers its link's speed but keeps its width. The port above it may be slower. */
static double link_bytes(char *bus_id) {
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

/* From the table of instruction throughput in the CUDA Programming Guide. */
static int single_units_per_multiprocessor(int major, int minor) {
    return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

hoist_status cuda_describe(int index, struct device_info *info) {
    int device = 0;
    int kilohertz = 0;
    int multiprocessors = 0;
    int double_ratio = 1;
    char bus_id[32] = "";
    TRY(DRIVER(cuDeviceGet, &device, index));
    TRY(DRIVER(cuDeviceGetName, info->name, sizeof info->name, device));
    TRY(DRIVER(cuDeviceTotalMem_v2, &info->memory, device));
    TRY(DRIVER(cuDeviceGetAttribute, &info->capability_major, ATTRIBUTE_MAJOR, device));
    TRY(DRIVER(cuDeviceGetAttribute, &info->capability_minor, ATTRIBUTE_MINOR, device));
    TRY(DRIVER(cuDeviceGetAttribute, &kilohertz, ATTRIBUTE_KILOHERTZ, device));
    TRY(DRIVER(cuDeviceGetAttribute, &multiprocessors, ATTRIBUTE_MULTIPROCESSORS, device));
    TRY(DRIVER(cuDeviceGetAttribute, &double_ratio, ATTRIBUTE_DOUBLE_RATIO, device));
    TRY(DRIVER(cuDeviceGetPCIBusId, bus_id, sizeof bus_id, device));

    int units = single_units_per_multiprocessor(info->capability_major, info->capability_minor);
    double single_flops = PRODUCT_EFFICIENCY * 2e3 * kilohertz * multiprocessors * units;
    info->speed =
        (struct device_speed){single_flops, single_flops / double_ratio, link_bytes(bus_id)};
    return HOIST_OK;
}
