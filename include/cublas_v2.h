/* cublas_v2.h: only says that cuBLAS is not supported. A program that uses none of it still builds.
 */
#pragma once
#warning "cuemu does not support cuBLAS; whatever this header would declare is missing"
