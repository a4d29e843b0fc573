/* prelude.h: what a .cu file has without asking. cuemu-nvcc includes it before the first line. */
#ifndef CUEMU_PRELUDE_H
#define CUEMU_PRELUDE_H
#pragma GCC system_header

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#ifdef __CUDA_ARCH__
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ __CUEMU_ARCH__
#endif

#include "libraries.h"
#include "qualifiers.h"
/* The C++ library takes its math functions from the global namespace, so ours have to be there
 * first. */
#include "device/math_library.h"

#include "../cuda_runtime.h"
#include "device/atomics.h"
#include "device/c_library.h"
#include "device/constant_operands.h"
#include "device/intrinsics.h"
#include "device/math.h"
#include "device/texture.h"
#include "device/threads.h"
#include "device/warp.h"
#include "device/launch.h"
#include "dialect.h"

#endif
