/* cuda_runtime.h: the CUDA runtime API. Device functions come from cuemu/prelude.h. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#include "cuda_runtime_api.h"
#include "library_types.h"
#endif
