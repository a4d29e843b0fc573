/* device_double_functions.h: every .cu file has these without asking. */
#include "cuda_runtime.h"
