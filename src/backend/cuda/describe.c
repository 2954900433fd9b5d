#include "backend/cuda/describe.h"

#include "backend/cuda/driver.h"
#include "backend/pci.h"

/* Of the peak rates, as measured on an H100. */
static const double PRODUCT_EFFICIENCY = 0.75;
static const double MEMORY_EFFICIENCY = 0.85;

/* From the table of instruction throughput in the CUDA Programming Guide. */
static int single_units_per_multiprocessor(int major, int minor) {
    return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

hoist_status cuda_describe(int index, struct device_info *info) {
    int device = 0;
    int kilohertz = 0;
    int multiprocessors = 0;
    int double_ratio = 1;
    int memory_kilohertz = 0;
    int bus_bits = 0;
    char bus_id[32] = "";
    TRY(DRIVER(cuDeviceGet, &device, index));
    TRY(DRIVER(cuDeviceGetName, info->name, sizeof info->name, device));
    TRY(DRIVER(cuDeviceTotalMem_v2, &info->memory, device));
    TRY(DRIVER(cuDeviceGetAttribute, &info->capability_major, ATTRIBUTE_MAJOR, device));
    TRY(DRIVER(cuDeviceGetAttribute, &info->capability_minor, ATTRIBUTE_MINOR, device));
    TRY(DRIVER(cuDeviceGetAttribute, &kilohertz, ATTRIBUTE_KILOHERTZ, device));
    TRY(DRIVER(cuDeviceGetAttribute, &multiprocessors, ATTRIBUTE_MULTIPROCESSORS, device));
    TRY(DRIVER(cuDeviceGetAttribute, &double_ratio, ATTRIBUTE_DOUBLE_RATIO, device));
    TRY(DRIVER(cuDeviceGetAttribute, &memory_kilohertz, ATTRIBUTE_MEMORY_KILOHERTZ, device));
    TRY(DRIVER(cuDeviceGetAttribute, &bus_bits, ATTRIBUTE_BUS_BITS, device));
    TRY(DRIVER(cuDeviceGetPCIBusId, bus_id, sizeof bus_id, device));

    int units = single_units_per_multiprocessor(info->capability_major, info->capability_minor);
    double single_flops = PRODUCT_EFFICIENCY * 2e3 * kilohertz * multiprocessors * units;
    double memory_bytes = MEMORY_EFFICIENCY * 2e3 * memory_kilohertz * bus_bits / 8;
    info->speed = (struct device_speed){single_flops, single_flops / double_ratio,
                                        pci_link_bytes(bus_id), memory_bytes, false};
    info->units = multiprocessors;
    info->is_gpu = info->has_fp64 = true;
    return HOIST_OK;
}
