#include "backend/opencl/cards.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backend/pci.h"

enum { MAX_PLATFORMS = 16 };
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE };

/* Of the peak rate, as CLBlast was measured on an H100. */
static const double PRODUCT_EFFICIENCY = 0.35;

static struct card cards[MAX_DEVICES];
static int card_count;
static pid_t lister;

/* A platform that fails is passed over, like one with no device of the kind. */
static void add_cards(ocl_platform platform, uint64_t kind) {
    ocl_device ids[MAX_DEVICES];
    uint32_t count = 0;
    if (ocl.clGetDeviceIDs(platform, kind, MAX_DEVICES, ids, &count) != 0)
        return;
    for (uint32_t i = 0; i < count && card_count < MAX_DEVICES; i++)
        cards[card_count++].id = ids[i];
}

hoist_status cards_check_process(void) {
    return lister == getpid()
               ? HOIST_OK
               : FAIL(HOIST_NO_DEVICE, "this process was forked after OpenCL had started");
}

hoist_status cards_count(int *count) {
    TRY(opencl_load());
    if (!lister)
        lister = getpid();
    TRY(cards_check_process());
    ocl_platform platforms[MAX_PLATFORMS];
    uint32_t platform_count = 0;
    if (card_count == 0 && ocl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) == 0) {
        const uint64_t kinds[] = {OCL_DEVICE_TYPE_GPU,
                                  OCL_DEVICE_TYPE_ACCELERATOR | OCL_DEVICE_TYPE_CPU};
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
            for (uint32_t i = 0; i < platform_count && i < MAX_PLATFORMS; i++)
                add_cards(platforms[i], kinds[kind]);
    }
    *count = card_count;
    return card_count > 0 ? HOIST_OK : FAIL(HOIST_NO_DEVICE, "no OpenCL driver has a device");
}

/* 0 if the device does not say. */
static uint64_t number_of(ocl_device id, uint32_t property) {
    uint64_t number = 0;
    return ocl.clGetDeviceInfo(id, property, sizeof number, &number, NULL) == 0 ? number : 0;
}

struct arithmetic {
    double lanes, double_ratio; /* in a compute unit; single's rate over double's */
};

/* OpenCL tells neither, so they come from the vendors' data sheets, and err towards slow. */
static struct arithmetic arithmetic_of(ocl_device id, const char *name) {
    uint64_t vendor = number_of(id, OCL_DEVICE_VENDOR_ID);
    if (vendor == VENDOR_NVIDIA) {
        uint64_t major = number_of(id, OCL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
        bool is_for_servers =
            major >= 6 && major <= 10 && number_of(id, OCL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) == 0;
        return (struct arithmetic){major >= 9 ? 128 : 64, is_for_servers ? 2 : 32};
    }
    if (vendor == VENDOR_AMD) {
        bool is_instinct = strstr(name, "gfx908") || strstr(name, "gfx90a") ||
                           strstr(name, "gfx94") || strstr(name, "gfx95");
        return (struct arithmetic){64, is_instinct ? 2 : 32};
    }
    return (struct arithmetic){8, 32};
}

/* OpenCL does not tell the memory's speed. Few cards do more for each byte that they can read. */
static const double FLOPS_A_BYTE = 40;

static struct device_speed speed_of(ocl_device id, const struct device_info *info) {
    struct arithmetic arithmetic =
        info->is_gpu ? arithmetic_of(id, info->name) : (struct arithmetic){4, 2};
    double single_flops = PRODUCT_EFFICIENCY * 2e6 * arithmetic.lanes * info->units *
                          (double)number_of(id, OCL_DEVICE_MAX_CLOCK_FREQUENCY);
    uint32_t place[4];
    char bus_id[48] = "";
    if (ocl.clGetDeviceInfo(id, OCL_DEVICE_PCI_BUS_INFO_KHR, sizeof place, place, NULL) == 0)
        snprintf(bus_id, sizeof bus_id, "%04x:%02x:%02x.%x", place[0], place[1], place[2],
                 place[3]);
    return (struct device_speed){
        single_flops, info->has_fp64 ? single_flops / arithmetic.double_ratio : 0,
        pci_link_bytes(bus_id), single_flops / FLOPS_A_BYTE, .is_composed = true};
}

hoist_status card_describe(int index, struct device_info *info) {
    ocl_device id = cards[index].id;
    char name[1024];
    TRY(OPENCL(clGetDeviceInfo, id, OCL_DEVICE_NAME, sizeof name, name, NULL));
    *info = (struct device_info){
        .units = (int)larger((int64_t)number_of(id, OCL_DEVICE_MAX_COMPUTE_UNITS), 1),
        .memory = number_of(id, OCL_DEVICE_GLOBAL_MEM_SIZE),
        .is_gpu = number_of(id, OCL_DEVICE_TYPE) & OCL_DEVICE_TYPE_GPU,
        .has_fp64 = number_of(id, OCL_DEVICE_DOUBLE_FP_CONFIG)};
    snprintf(info->name, sizeof info->name, "%.127s", name);
    /* CLBlast can index no more than 2^31 floats in one buffer. */
    info->largest_arena = (size_t)smaller(
        smaller((int64_t)number_of(id, OCL_DEVICE_MAX_MEM_ALLOC_SIZE), (int64_t)info->memory / 2),
        (int64_t)INT32_MAX * 4);
    info->speed = speed_of(id, info);
    return HOIST_OK;
}

hoist_status card_open(int index, const struct card **card) {
    struct card *wanted = &cards[index];
    if (!wanted->context) {
        TRY_MAKE(wanted->context, clCreateContext, NULL, 1, &wanted->id, NULL, NULL);
    }
    *card = wanted;
    return HOIST_OK;
}
