/* cuda_runtime_api.h: the CUDA runtime API, a header for each topic. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__
#include "cuemu/api_copy.h"
#include "cuemu/api_device.h"
#include "cuemu/api_graph.h"
#include "cuemu/api_launch.h"
#include "cuemu/api_library.h"
#include "cuemu/api_memory.h"
#include "cuemu/api_occupancy.h"
#include "cuemu/api_old_signatures.h"
#include "cuemu/api_pool.h"
#include "cuemu/api_stream.h"
#include "cuemu/api_texture.h"
#include "cuemu/api_unsupported.h"
#endif
