/* cuda.h: the driver API, and in C the means to write kernels without a CUDA compiler. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#define CUDA_VERSION 13000

#include "cuemu/driver_device.h"
#include "cuemu/driver_function.h"
#include "cuemu/driver_graph.h"
#include "cuemu/driver_memory.h"
#include "cuemu/driver_modules.h"
#include "cuemu/driver_old_signatures.h"
#include "cuemu/driver_pool.h"
#include "cuemu/driver_stream.h"
#include "cuemu/driver_tensor_map.h"
#include "cuemu/driver_unsupported.h"
#include "cuemu/driver_virtual.h"
#include "cuemu/texture_driver.h"

#if !defined(__cplusplus) && !defined(CUEMU_NO_PLAIN_C)
#include "cuemu/plain_c.h"
#endif

#endif
