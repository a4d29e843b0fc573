/* cuda_pipeline.h: cuda::pipeline itself is in libcu++'s <cuda/pipeline>. */
#include "cuda_pipeline_primitives.h"
