/* Programs include this by habit. All that it would declare is there already. */
#include "cuda_runtime.h"
