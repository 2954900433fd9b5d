/* Hoist: a GPU runtime for linear algebra. SPDX-License-Identifier: BSD-3-Clause */
#ifndef HOIST_H
#define HOIST_H

#ifdef __cplusplus
extern "C" {
#endif

#define HOIST_API __attribute__((visibility("default")))

/* What every function that can fail returns. */
typedef enum hoist_status {
    HOIST_OK = 0,
    HOIST_BAD_ARGUMENT = 1,
    HOIST_NO_MEMORY = 2,
    HOIST_NO_LIBRARY = 3,
    HOIST_NO_DEVICE = 4,
    HOIST_SYSTEM_ERROR = 5,
    HOIST_CUDA_ERROR = 6,
    HOIST_CUBLAS_ERROR = 7,
    HOIST_CUSOLVER_ERROR = 8,
    HOIST_TOO_LARGE = 9
} hoist_status;

/* The details of a failure. */
typedef struct hoist_error {
    hoist_status status;
    int vendor_code;      /* the vendor's own code, or errno, or 0 */
    const char *function; /* where in Hoist the failure was found */
    const char *file;
    int line;
    char message[768]; /* one line, with the vendor's text */
} hoist_error;

/* The library's version, as "MAJOR.MINOR.PATCH". */
HOIST_API const char *hoist_version(void);

/* A few words for a status. Never null. */
HOIST_API const char *hoist_strerror(hoist_status status);

/* The calling thread's latest failure; its status is HOIST_OK if there has been none. */
HOIST_API const hoist_error *hoist_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
