#define IS_DOUBLE 0
#define HOST_KERNELS host_single_kernels
#include "backend/host/fused_kernels.h"
