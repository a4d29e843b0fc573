/* cuda_bf16.hpp: a part of cuda_bf16.h in the CUDA Toolkit, which CUTLASS includes by itself. */
#include "cuda_bf16.h"
