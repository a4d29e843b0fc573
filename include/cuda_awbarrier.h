/* cuda_awbarrier.h: cuda::barrier itself is in libcu++'s <cuda/barrier>. */
#include "cuda_awbarrier_primitives.h"
