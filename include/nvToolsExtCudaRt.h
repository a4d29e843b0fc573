/* The place that this header had before CUDA 12.9. */
#warning "current nvcc refuses this; include <nvtx3/nvToolsExtCudaRt.h>"
#include "nvtx3/nvToolsExt.h"
