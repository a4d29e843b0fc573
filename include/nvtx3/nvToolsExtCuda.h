/* The calls that name CUDA's objects are there too. */
#include "nvToolsExt.h"
