#include "transfer/residents.h"

size_t residents_bytes(const struct residents *residents, bool only_in_use) {
    size_t bytes = 0;
    for (int i = 0; i < residents->count; i++)
        if (!only_in_use || residents->copies[i].last_call == residents->call)
            bytes += residents->copies[i].bytes;
    return bytes;
}

bool residents_find(struct residents *residents, watch_id watch, const struct region *part,
                    struct matrix *on_device) {
    for (int i = 0; i < residents->count; i++) {
        struct resident *copy = &residents->copies[i];
        if (copy->watch == watch &&
            region_find_in_copy(&copy->region, copy->on_device, part, on_device)) {
            copy->last_call = residents->call;
            return true;
        }
    }
    return false;
}

static void release(struct residents *residents, struct device *device, struct resident *copy) {
    watch_end(copy->watch);
    device->backend->release(device, copy->on_device.data);
    *copy = residents->copies[--residents->count];
}

bool residents_evict(struct residents *residents, struct device *device) {
    struct resident *oldest = NULL;
    for (int i = 0; i < residents->count; i++) {
        struct resident *copy = &residents->copies[i];
        if (copy->last_call < (oldest ? oldest->last_call : residents->call))
            oldest = copy;
    }
    if (!oldest)
        return false;
    release(residents, device, oldest);
    return true;
}

void residents_end_call(struct residents *residents, struct device *device) {
    residents->call++;
    for (int i = residents->count - 1; i >= 0; i--)
        if (!watch_is_on(residents->copies[i].watch))
            release(residents, device, &residents->copies[i]);
}

void residents_release(struct residents *residents, struct device *device) {
    while (residents->count > 0)
        release(residents, device, residents->copies);
}
