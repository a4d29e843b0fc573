/* This folder takes the place of those of PyTorch's headers that need its CUDA libraries. They keep
 * no state: the current stream is the backend's, which c10 leads to. */
#pragma once

#define C10_CUDA_API
#define C10_CUDA_EXPORT
#define C10_CUDA_IMPORT
#define C10_COMPILE_TIME_MAX_GPUS 16
