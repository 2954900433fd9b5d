/* NumPy's LAPACK operands come fresh from malloc, and taking and returning their small pages costs
 * more than copying them. Its own arrays ask for huge pages; this asks for those operands too. */
#ifndef HOIST_TRANSFER_HUGE_PAGES_H
#define HOIST_TRANSFER_HUGE_PAGES_H

#include <stddef.h>

/* Does nothing unless `start` is at the head of an untouched anonymous mapping, not many times
 * larger than the matrix. The mapping is advised as a whole, since mremap refuses a split one. */
void prefer_huge_pages(const char *start, size_t matrix_bytes);

#endif
