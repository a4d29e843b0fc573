/* The functions of cuFFT that cuemu lacks. They do not look at their arguments, so this file leaves
 * out the headers. */
#include "libraries/common/call.h"

LIBRARY_LACKS(cufftSetPlanPropertyInt64, "the properties of a plan")
LIBRARY_LACKS(cufftGetPlanPropertyInt64, "the properties of a plan")
LIBRARY_LACKS(cufftResetPlanProperty, "the properties of a plan")
/* In a .cu file this name is a macro. */
LIBRARY_LACKS(cufftXtSetCallback, "setting a callback outside a .cu file")

#define CUEMU_UNSUPPORTED LIBRARY_LACKS
#include "cuemu/fft_lacking.def"
