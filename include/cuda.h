/* cuda.h: the driver API's version, and in C the means to write kernels without a CUDA compiler. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#define CUDA_VERSION 13000

#endif
