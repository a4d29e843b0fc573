/* What kernels.h needs to be OpenCL C. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __global__ kernel
#define __shared__ local
#define GLOBAL global
#define AXES(query) ((uint3)(query(0), query(1), query(2)))
#define threadIdx AXES(get_local_id)
#define blockIdx AXES(get_group_id)
#define blockDim AXES(get_local_size)
#define gridDim AXES(get_num_groups)
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define cosf cos
#define expf exp
#define logf log
#define sinf sin
#define sqrtf sqrt
#include "kernels.h"

#include "fresh.h"
