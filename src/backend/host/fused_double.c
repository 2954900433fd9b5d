#define IS_DOUBLE 1
#define HOST_KERNELS host_double_kernels
#include "backend/host/fused_kernels.h"
