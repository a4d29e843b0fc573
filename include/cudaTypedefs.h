/* cudaTypedefs.h: the types of driver functions that programs look up by name. */
#ifndef CUDATYPEDEFS_H
#define CUDATYPEDEFS_H
#include "cuda.h"
#pragma GCC system_header

#define CUEMU_POINTER_TYPE(name, version) typedef __typeof__(&name) PFN_##name##_v##version;
#include "cuemu/driver_pointer_types.def"
#undef CUEMU_POINTER_TYPE

/* CUDA 12 also had names without a version. */
typedef PFN_cuTensorMapEncodeTiled_v12000 PFN_cuTensorMapEncodeTiled;
typedef PFN_cuTensorMapEncodeIm2col_v12000 PFN_cuTensorMapEncodeIm2col;
typedef PFN_cuTensorMapReplaceAddress_v12000 PFN_cuTensorMapReplaceAddress;

#endif
