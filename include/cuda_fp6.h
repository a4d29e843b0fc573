/* cuda_fp6.h: only says that fp6 is not supported. A program that uses none of it still builds. */
#pragma once
#include "cuda_fp8.h"
#warning                                                                                           \
    "cuemu does not support the 6-bit floating-point types; whatever this header would declare is missing"
