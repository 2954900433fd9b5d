/* What lets one source be CUDA C, OpenCL C and C, in the precision that IS_DOUBLE chooses.
 *
 * A group has ITEMS work-items, and this one is ITEM. On the host it has one, so a kernel either
 * suits any number or plays all GROUP_SIZE members in turn with EACH_MEMBER. */

#if defined(__OPENCL_VERSION__) && IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if IS_DOUBLE
typedef double real;
#else
typedef float real;
#endif

#if defined(__CUDACC__)

typedef double tally;
#define ITEMS GROUP_SIZE
#define ITEM ((int)threadIdx.x)
#define THIS_GROUP ((long)blockIdx.x)
#define GROUPS ((long)gridDim.x)
#define GLOBAL
#define LOCAL
#define SHARED __shared__ __align__(16)
#define restrict __restrict__
#define INFINITY __int_as_float(0x7f800000)
#define FUNCTION static __device__ __forceinline__
#define KERNEL(name, type)                                                           \
    extern "C" __global__ void __launch_bounds__(GROUP_SIZE, RESIDENT_GROUPS_A_UNIT) \
        name(const struct type job)
#define AT(type, member) ((type *)job.member)
#define BARRIER() __syncthreads()
#define UNROLLED _Pragma("unroll")
#define COUNT_UP(counter) atomicAdd(counter, 1)
#define ADD_ATOMICALLY(counter, amount) atomicAdd(counter, amount)
#define RAISE_FLAG(flag) (*(flag) = 1)

/* Each of `team` neighbours, a power of two, gets the sum of their terms. All work-items call it.
 */
FUNCTION real team_sum(tally *terms, real term, int team) {
    for (int apart = team / 2; apart > 0; apart /= 2)
        term += __shfl_xor_sync(~0U, term, apart);
    return term;
}

FUNCTION tally group_sum(tally *terms, tally term) {
    for (int apart = 16; apart > 0; apart /= 2)
        term += __shfl_xor_sync(~0U, term, apart);
    terms[ITEM] = term;
    BARRIER();
    term = 0;
    for (int warp = 0; warp < ITEMS; warp += 32)
        term += terms[warp];
    BARRIER();
    return term;
}

#elif defined(__OPENCL_VERSION__)

typedef real tally;
#define ITEMS GROUP_SIZE
#define ITEM ((int)get_local_id(0))
#define THIS_GROUP ((long)get_group_id(0))
#define GROUPS ((long)get_num_groups(0))
#define GLOBAL global
#define LOCAL local
#define SHARED __attribute__((aligned(16))) local
#define FUNCTION __attribute__((always_inline))
#define KERNEL(name, type)                                                    \
    kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name( \
        const struct type job, global char *buffer0, global char *buffer1, global char *buffer2)
/* An address is four times an offset, plus the number of a buffer. */
#define AT(type, member)                                 \
    ((global type *)((job.member % 4 == 0   ? buffer0    \
                      : job.member % 4 == 1 ? buffer1    \
                                            : buffer2) + \
                     job.member / 4))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLLED _Pragma("unroll")
#define COUNT_UP(counter) atomic_inc(counter)
#define ADD_ATOMICALLY(counter, amount) atomic_add(counter, amount)
#define RAISE_FLAG(flag) (*(flag) = 1)

FUNCTION real team_sum(local tally *terms, real term, int team) {
    for (int apart = team / 2; apart > 0; apart /= 2) {
        terms[ITEM] = term;
        BARRIER();
        term += terms[ITEM ^ apart];
        BARRIER();
    }
    return term;
}

FUNCTION tally group_sum(local tally *terms, tally term) {
    return team_sum(terms, term, ITEMS);
}

#else

#include <tgmath.h>

typedef double tally;
#define ITEMS 1
#define ITEM 0
#define THIS_GROUP this_group
#define GROUPS groups
#define GLOBAL
#define LOCAL
#define SHARED _Alignas(64)
#define FUNCTION static inline __attribute__((always_inline))
#define KERNEL(name, type)                                                             \
    FUNCTION void name(const struct type job, __attribute__((unused)) long this_group, \
                       __attribute__((unused)) long groups)
#define AT(type, member) ((type *)job.member)
#define BARRIER() (void)0
#define UNROLLED
#define COUNT_UP(counter) (++*(counter))
#define ADD_ATOMICALLY(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)
#define RAISE_FLAG(flag) __atomic_store_n(flag, 1, __ATOMIC_RELAXED)
#define team_sum(terms, term, team) ((void)(terms), (term))
#define group_sum(terms, term) ((void)(terms), (term))

#endif

#define EACH_MEMBER(member) for (int member = ITEM; member < GROUP_SIZE; member += ITEMS)

/* A card's groups take turns along a vector, and each of the host's takes one stretch of it. */
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define EACH_INDEX(i, count, part, parts) \
    for (long i = (part) * ITEMS + ITEM; i < (count); i += (parts) * ITEMS)
#else
#define EACH_INDEX(i, count, part, parts)                                                 \
    for (long i = (count) * (part) / (parts), end_##i = (count) * ((part) + 1) / (parts); \
         i < end_##i; i++)
#endif

FUNCTION long least(long a, long b) {
    return a < b ? a : b;
}

FUNCTION long whole_groups(long count) {
    return (count + ITEMS - 1) / ITEMS * ITEMS;
}

FUNCTION real power_of_two(long exponent) {
    return ldexp((real)1, (int)exponent);
}

FUNCTION real reciprocal_or_zero(real a) {
    return a == 0 ? 0 : 1 / a;
}

/* Every work-item gets the sum of the partial sums. */
FUNCTION real total_of(LOCAL tally *terms, const GLOBAL real *sums, long count) {
    tally sum = 0;
    for (long i = ITEM; i < count; i += ITEMS)
        sum += sums[i];
    return (real)group_sum(terms, sum);
}

FUNCTION void publish_sum(LOCAL tally *terms, tally term, GLOBAL real *sum) {
    term = group_sum(terms, term);
    if (ITEM == 0)
        *sum = (real)term;
}

/* The finalizer of Steele, Lea and Flood's SplitMix64. */
FUNCTION unsigned long scrambled(unsigned long bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
    return bits ^ bits >> 31;
}

/* The same on every device. */
FUNCTION unsigned long random_bits(long seed, long stream, long index) {
    const unsigned long golden = 0x9e3779b97f4a7c15UL;
    unsigned long start =
        scrambled(scrambled((unsigned long)seed) + golden * (unsigned long)(stream + 1));
    return scrambled(start + golden * (unsigned long)index);
}

/* From 0 up to 1. */
FUNCTION real random_fraction(long seed, long stream, long index) {
    return (real)(int)(random_bits(seed, stream, index) >> 40) / (1 << 24);
}
