/* cuda_runtime.h: the CUDA runtime API. Device functions come from cuemu/prelude.h. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#include "cuda_runtime_api.h"
#include "library_types.h"
#if defined(__cplusplus) && !defined(__CUDA__)
#include <utility> /* programs rely on getting it from here */
#endif
#endif
