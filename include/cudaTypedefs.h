/* cudaTypedefs.h: the types of driver functions that programs look up by name. */
#ifndef CUDATYPEDEFS_H
#define CUDATYPEDEFS_H
#include "cuda.h"

typedef __typeof__(&cuTensorMapEncodeTiled) PFN_cuTensorMapEncodeTiled_v12000,
    PFN_cuTensorMapEncodeTiled;
typedef __typeof__(&cuTensorMapReplaceAddress) PFN_cuTensorMapReplaceAddress_v12000,
    PFN_cuTensorMapReplaceAddress;

#endif
