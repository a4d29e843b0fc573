/* The functions of cuRAND that cuemu lacks. They do not look at their arguments, so this file
 * leaves out the header. */
#include "libraries/common/call.h"

LIBRARY_LACKS(curandGetScrambleConstants32, "scrambled Sobol sequences")
LIBRARY_LACKS(curandGetScrambleConstants64, "scrambled Sobol sequences")
LIBRARY_LACKS(curandGeneratePoissonMethod, "a choice of method; call curandGeneratePoisson")
LIBRARY_LACKS(curandGenerateBinomial, "the binomial distribution")
LIBRARY_LACKS(curandGenerateBinomialMethod, "the binomial distribution")
