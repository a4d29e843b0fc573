/* libraries.h: what CCCL and cuRAND expect from nvcc and from NVIDIA's runtime headers. */
#ifndef CUEMU_LIBRARIES_H
#define CUEMU_LIBRARIES_H
#include "../library_types.h"

/* NVIDIA's headers for these formats rely on the insides of its cuda_fp16.h. */
#define CCCL_DISABLE_NVFP8_SUPPORT
/* Ranges are for a profiler, and there is none. */
#define CCCL_DISABLE_NVTX

/* For clang a device lambda is a lambda like any other, so none needs special care. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#endif
