/* cuda_fp4.h: only says that fp4 is not supported. A program that uses none of it still builds. */
#pragma once
#include "cuda_fp8.h"
#warning                                                                                           \
    "cuemu does not support the 4-bit floating-point types; whatever this header would declare is missing"
