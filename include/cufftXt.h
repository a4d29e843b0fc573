/* cufftXt.h: see cufft.h. */
#include "cufft.h"
