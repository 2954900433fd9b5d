#include "transfer/pack.h"

#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

enum { CACHE_LINE = 64, PAGE = 4096 };

int64_t packed_ld(int64_t rows, int64_t element_size) {
    /* The fastest kernels need aligned columns, but padding short ones would swell the traffic. */
    return rows < 64 ? rows : round_up(rows, 32 / element_size);
}

/* The processor's own prefetcher stops at each page, and cannot foresee the next column. */
static void prefetch_start(const char *from, int64_t bytes) {
    for (int64_t at = 0; at < smaller(bytes, PAGE); at += CACHE_LINE)
        __builtin_prefetch(from + at, 0, 2);
}

/* Ordinary stores would first read each line of the result that they are about to replace. */
static void copy_past_cache(char *to, const char *from, int64_t bytes) {
    int64_t done = 0;
#if defined(__SSE2__)
    if (bytes >= 512) {
        done = (int64_t)(-(uintptr_t)to % CACHE_LINE);
        memcpy(to, from, (size_t)done);
        for (; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
            __builtin_prefetch(from + done + PAGE, 0, 2);
            for (int64_t at = done; at < done + CACHE_LINE; at += 16)
                _mm_stream_si128((__m128i *)(to + at),
                                 _mm_loadu_si128((const __m128i *)(from + at)));
        }
    }
#endif
    memcpy(to + done, from + done, (size_t)(bytes - done));
}

static bool is_contiguous(const struct region *region) {
    return region->part == PART_ALL && region->ld == region->rows &&
           region->ld == packed_ld(region->rows, region->element_size);
}

static void make_diagonal_real(const struct region *region, int64_t column, char *packed_column) {
    int64_t half = region->element_size / 2;
    if (region->diagonal == DIAGONAL_REAL)
        memset(packed_column + (2 * column + 1) * half, 0, (size_t)half);
}

static void copy_bytes(char *to, const char *from, int64_t bytes, bool past_cache) {
    if (past_cache)
        copy_past_cache(to, from, bytes);
    else
        memcpy(to, from, (size_t)bytes);
}

static void finish_stores(void) {
#if defined(__SSE2__)
    _mm_sfence();
#endif
}

void pack(const struct region *region, struct range columns, char *packed, bool past_cache) {
    int64_t size = region->element_size;
    int64_t stride = region->ld * size;
    int64_t packed_stride = packed_column_bytes(region);
    if (is_contiguous(region)) {
        copy_bytes(packed, region->data + columns.first * stride, columns.count * stride,
                   past_cache);
        finish_stores();
        return;
    }
    for (int64_t column = columns.first; column < range_end(columns); column++) {
        struct range rows = region_rows(region, column);
        const char *from = region->data + column * stride + rows.first * size;
        if (column + 1 < range_end(columns))
            prefetch_start(from + stride, rows.count * size);
        if (region->part != PART_ALL) {
            memset(packed, 0, (size_t)(rows.first * size));
            memset(packed + range_end(rows) * size, 0,
                   (size_t)(packed_stride - range_end(rows) * size));
        }
        copy_bytes(packed + rows.first * size, from, rows.count * size, past_cache);
        make_diagonal_real(region, column, packed);
        packed += packed_stride;
    }
    finish_stores();
}

void unpack(const struct region *region, struct range columns, char *packed) {
    int64_t size = region->element_size;
    int64_t stride = region->ld * size;
    if (is_contiguous(region)) {
        copy_past_cache(region->data + columns.first * stride, packed, columns.count * stride);
    } else {
        for (int64_t column = columns.first; column < range_end(columns); column++) {
            struct range rows = region_rows(region, column);
            make_diagonal_real(region, column, packed);
            copy_past_cache(region->data + column * stride + rows.first * size,
                            packed + rows.first * size, rows.count * size);
            packed += packed_column_bytes(region);
        }
    }
    finish_stores();
}
