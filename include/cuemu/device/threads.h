/* threads.h: a thread's place in the grid, barriers, fences and time. */
#ifndef CUEMU_DEVICE_THREADS_H
#define CUEMU_DEVICE_THREADS_H
#include "../../vector_types.h"
#include "../primitives.h"

/* The compiler turns each use of these into a read of a register. __syncthreads is clang's own. */
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
constexpr int warpSize = 32;

CUEMU_DEVICE int __syncthreads_count(int predicate) {
  return __cuemu_barrier(CUEMU_BARRIER_COUNT, predicate);
}
CUEMU_DEVICE int __syncthreads_and(int predicate) {
  return __cuemu_barrier(CUEMU_BARRIER_AND, predicate);
}
CUEMU_DEVICE int __syncthreads_or(int predicate) {
  return __cuemu_barrier(CUEMU_BARRIER_OR, predicate);
}
CUEMU_DEVICE void __barrier_sync(unsigned id) { __cuemu_named_barrier(id, 0, true); }
CUEMU_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
  __cuemu_named_barrier(id, threads, true);
}

CUEMU_DEVICE void __threadfence_block() { __cuemu_fence(CUEMU_SCOPE_BLOCK, CUEMU_SEQ_CST); }
CUEMU_DEVICE void __threadfence() { __cuemu_fence(CUEMU_SCOPE_DEVICE, CUEMU_SEQ_CST); }
CUEMU_DEVICE void __threadfence_system() { __cuemu_fence(CUEMU_SCOPE_SYSTEM, CUEMU_SEQ_CST); }

CUEMU_DEVICE void __threadfence_cluster() { __cuemu_fence(CUEMU_SCOPE_CLUSTER, CUEMU_SEQ_CST); }

CUEMU_DEVICE dim3 __clusterDim() {
  return dim3(__cuemu_cluster_dim(0), __cuemu_cluster_dim(1), __cuemu_cluster_dim(2));
}
CUEMU_DEVICE dim3 __clusterRelativeBlockIdx() {
  dim3 shape = __clusterDim();
  return dim3(blockIdx.x % shape.x, blockIdx.y % shape.y, blockIdx.z % shape.z);
}
CUEMU_DEVICE dim3 __clusterIdx() {
  dim3 shape = __clusterDim();
  return dim3(blockIdx.x / shape.x, blockIdx.y / shape.y, blockIdx.z / shape.z);
}
CUEMU_DEVICE dim3 __clusterGridDimInClusters() {
  dim3 shape = __clusterDim();
  return dim3(gridDim.x / shape.x, gridDim.y / shape.y, gridDim.z / shape.z);
}
CUEMU_DEVICE unsigned __clusterSizeInBlocks() {
  dim3 shape = __clusterDim();
  return shape.x * shape.y * shape.z;
}
CUEMU_DEVICE unsigned __clusterRelativeBlockRank() {
  dim3 shape = __clusterDim(), at = __clusterRelativeBlockIdx();
  return (at.z * shape.y + at.y) * shape.x + at.x;
}
CUEMU_DEVICE void __cluster_barrier_arrive() { __cuemu_cluster_arrive(CUEMU_RELEASE); }
CUEMU_DEVICE void __cluster_barrier_arrive_relaxed() { __cuemu_cluster_arrive(CUEMU_RELAXED); }
CUEMU_DEVICE void __cluster_barrier_wait() { __cuemu_cluster_wait(); }
CUEMU_DEVICE void *__cluster_map_shared_rank(const void *shared, unsigned rank) {
  return __cuemu_cluster_map(shared, rank);
}
CUEMU_DEVICE unsigned __cluster_query_shared_rank(const void *shared) {
  return __cuemu_cluster_rank_of(shared);
}

/* A launch never starts before the one that it depends on has ended, so only the checks care. */
CUEMU_DEVICE void cudaGridDependencySynchronize() { __cuemu_note_dependency_wait(); }
CUEMU_DEVICE void cudaTriggerProgrammaticLaunchCompletion() { __cuemu_note_dependency_trigger(); }

CUEMU_DEVICE void __nanosleep(unsigned nanoseconds) { __cuemu_sleep(nanoseconds); }
/* The device's clock runs at 1 GHz. */
CUEMU_DEVICE long long clock64() { return (long long)__cuemu_nanoseconds(); }
CUEMU_DEVICE void __trap() { __cuemu_trap(); }
CUEMU_DEVICE void __brkpt() { __cuemu_trap(); }

CUEMU_DEVICE unsigned __isGlobal(const void *pointer) {
  return __cuemu_space(pointer) == CUEMU_SPACE_GLOBAL;
}
CUEMU_DEVICE unsigned __isClusterShared(const void *pointer) {
  return __cuemu_space(pointer) == CUEMU_SPACE_SHARED;
}
CUEMU_DEVICE unsigned __isShared(const void *pointer) {
  return __isClusterShared(pointer) &&
         __cuemu_cluster_rank_of(pointer) == __cuemu_cluster_rank_of(__cuemu_shared_base());
}
CUEMU_DEVICE unsigned __isConstant(const void *pointer) {
  return __cuemu_space(pointer) == CUEMU_SPACE_CONSTANT;
}
CUEMU_DEVICE unsigned __isLocal(const void *pointer) {
  return __cuemu_space(pointer) == CUEMU_SPACE_LOCAL;
}
/* A kernel's parameters are local memory here. */
CUEMU_DEVICE unsigned __isGridConstant(const void *) { return 0; }
CUEMU_DEVICE unsigned __isCtaShared(const void *pointer) { return __isShared(pointer); }

/* A shared address is an offset in the block's segment. The other spaces have no addresses of their
 * own. */
CUEMU_DEVICE __SIZE_TYPE__ __cvta_generic_to_shared(const void *pointer) {
  return (__SIZE_TYPE__)pointer - (__SIZE_TYPE__)__cuemu_shared_base();
}
CUEMU_DEVICE void *__cvta_shared_to_generic(__SIZE_TYPE__ address) {
  return (void *)((__SIZE_TYPE__)__cuemu_shared_base() + address);
}
CUEMU_DEVICE void *__nv_associate_access_property(const void *pointer, unsigned long long) {
  return (void *)pointer;
}
extern "C" CUEMU_INLINE __device__ unsigned __nvvm_get_smem_pointer(void *pointer) {
  return (unsigned)__cvta_generic_to_shared(pointer);
}
#define CUEMU_SPACE(space)                                                                         \
  CUEMU_DEVICE __SIZE_TYPE__ __cvta_generic_to_##space(const void *pointer) {                      \
    return (__SIZE_TYPE__)pointer;                                                                 \
  }                                                                                                \
  CUEMU_DEVICE void *__cvta_##space##_to_generic(__SIZE_TYPE__ address) { return (void *)address; }
CUEMU_SPACE(global)
CUEMU_SPACE(constant)
CUEMU_SPACE(local)
#undef CUEMU_SPACE

#endif
