// Occupancy, the attributes of devices, streams and kernels, and the launches that a GPU refuses.
#include "show.h"
#include <initializer_list>

__global__ void plain(int *out) { *out = 1; }
__global__ void __launch_bounds__(200) bounded() {}
__global__ void __cluster_dims__(2, 1, 1) paired() {}
__global__ void idle() {}

static void occupancy() {
  for (int threads : {1, 33, 192, 1024, 1025})
    for (size_t shared : {0, 10000, 49152, 49153}) {
      int blocks = -1;
      OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, threads, shared));
      printf("%d%c", blocks, shared == 49153 ? '\n' : ' ');
    }
  int blocks, threads, processors;
  size_t room;
  OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, plain));
  printf("best: %d of %d\n", blocks / processors, threads);
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded));
  printf("bounded: %d of %d\n", blocks / processors, threads);
  OK(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, plain, [](int size) { return size * 100; }));
  printf("growing: %d of %d\n", blocks / processors, threads);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 0, 0));
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&room, plain, 1, 128));
  printf("room %zu\n", room);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 1024, 0));
  SHOW(cudaLaunchCooperativeKernel(idle, blocks * processors, 1024, nullptr));
  SHOW(cudaLaunchCooperativeKernel(idle, blocks * processors + 1, 1024, nullptr));
}

static cudaError_t in_clusters(void (*kernel)(), unsigned blocks, unsigned size) {
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {size, 1, 1};
  cudaLaunchConfig_t config = {blocks, 32, 0, nullptr, &cluster, 1};
  return cudaLaunchKernelEx(&config, kernel);
}

static void clusters() {
  SHOW(in_clusters(idle, 8, 4));
  SHOW(in_clusters(idle, 6, 4));
  SHOW(in_clusters(idle, 16, 16));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(in_clusters(idle, 16, 16));
  SHOW(in_clusters(idle, 32, 32));
  SHOW(in_clusters(paired, 8, 2));
  SHOW(in_clusters(paired, 8, 4));
  SHOW(cudaLaunchKernel(paired, 3, 32, nullptr));
  SHOW(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 4));
  SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  for (const void *kernel : {(const void *)plain, (const void *)paired}) {
    cudaFuncAttributes a;
    OK(cudaFuncGetAttributes(&a, kernel));
    printf("carveout %d, cluster %d: %d %d %d\n", a.preferredShmemCarveout, a.clusterDimMustBeSet, a.requiredClusterWidth, a.requiredClusterHeight, a.requiredClusterDepth);
  }
}

static void settings() {
  int least, greatest, priority, can;
  unsigned flags;
  cudaStream_t stream;
  cudaFuncCache cache;
  cudaEvent_t event;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  OK(cudaStreamGetPriority(stream, &priority));
  printf("priorities %d to %d, clamped %d\n", least, greatest, priority);
  cudaStreamAttrValue value = {};
  value.syncPolicy = cudaSyncPolicyYield;
  OK(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  value = {};
  OK(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  printf("policy %d\n", value.syncPolicy);
  SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &value));
  OK(cudaEventCreate(&event));
  SHOW(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  OK(cudaGetDeviceFlags(&flags));
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&cache));
  OK(cudaDeviceCanAccessPeer(&can, 0, 0));
  printf("flags %u, cache %d, own peer %d\n", flags, cache, can);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceGetAttribute(&can, cudaDeviceAttr(255), 0));
}

// Those that describe limits, and not this card or its speed.
static void attributes() {
  const int ranges[][2] = {{1, 12}, {14, 15}, {21, 31}, {37, 39}, {41, 49}, {51, 84}, {87, 87}, {89, 91}, {95, 95}, {97, 97}, {106, 109}, {111, 111}, {120, 120}};
  for (auto &range : ranges) {
    printf("attributes from %d:", range[0]);
    for (int attribute = range[0], value; attribute <= range[1]; attribute++)
      if (cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0) == cudaSuccess) printf(" %d", value);
    printf("\n");
  }
}

int main() {
  occupancy();
  clusters();
  settings();
  attributes();
  SHOW(cudaDeviceSynchronize());
}
