/* function.h: what a kernel allows, and how many of its blocks fit the device. */
#ifndef CUEMU_RUNTIME_FUNCTION_H
#define CUEMU_RUNTIME_FUNCTION_H
#include "runtime/core/registry.h"

unsigned function_max_threads(const Registered *function);
/* From __cluster_dims__ or cudaFuncSetAttribute; zeros for none. */
dim3 function_cluster(const Registered *function);
unsigned function_max_cluster(const Registered *function);
/* The largest grid of a cooperative launch: as many blocks as fit on the emulated SMs. */
uint64_t function_max_resident_blocks(const Registered *function, unsigned threads,
                                      size_t shared_bytes);

#endif
