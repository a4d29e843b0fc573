/* Memory pools. They keep no freed memory for reuse, and only track the usage figures that programs
 * can query. */
#include "runtime/core/device.h"
#include "runtime/core/handle.h"
#include "runtime/memory/pool_state.h"

pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_once_t started = PTHREAD_ONCE_INIT;
static struct {
  Pool *initial, *for_graphs;
  _Atomic(Pool *) current;
} pools[MAX_DEVICES];

static Pool *create(int device, MemoryKind kind, uint64_t most_bytes) {
  Pool *pool = handle_new(HANDLE_POOL, sizeof *pool);
  *pool = (Pool){device,
                 kind,
                 most_bytes,
                 1U << device,
                 {[cudaMemPoolReuseFollowEventDependencies] = 1,
                  [cudaMemPoolReuseAllowOpportunistic] = 1,
                  [cudaMemPoolReuseAllowInternalDependencies] = 1}};
  return pool;
}

static void start(void) {
  for (int device = 0; device < device_count(); device++) {
    pools[device].current = pools[device].initial = create(device, MEMORY_DEVICE, 0);
    pools[device].for_graphs = create(device, MEMORY_DEVICE, 0);
    pools[device].for_graphs->readers = UINT32_MAX;
  }
}

static cudaError_t check_device(int device) {
  pthread_once(&started, start);
  return device_check_number(device);
}

Pool *pool_for_graphs(int device) {
  pthread_once(&started, start);
  return pools[device].for_graphs;
}

static void raise_to(uint64_t *peak, uint64_t value) { *peak = larger(*peak, value); }

void pool_add_usage(Pool *pool, int64_t bytes) {
  uint64_t *usage = pool->attributes, used = usage[cudaMemPoolAttrUsedMemCurrent] += bytes;
  raise_to(&usage[cudaMemPoolAttrUsedMemHigh], used);
  raise_to(&usage[cudaMemPoolAttrReservedMemCurrent], round_up(used, POOL_GRANULE));
  raise_to(&usage[cudaMemPoolAttrReservedMemHigh], round_up(used, POOL_GRANULE));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
  API_BEGIN();
  REQUIRE_POINTER(pool);
  REQUIRE_POINTER(properties);
  bool is_managed = properties->allocType == cudaMemAllocationTypeManaged,
       on_device = properties->location.type == cudaMemLocationTypeDevice;
  REQUIRE(is_managed ||
              (properties->allocType == cudaMemAllocationTypePinned && properties->location.type),
          cudaErrorInvalidValue, "the pool needs an allocType and a location");
  REQUIRE(!properties->handleTypes, cudaErrorNotSupported,
          "cuemu cannot share memory between processes");
  int device = on_device ? properties->location.id : device_current();
  TRY(device_check_number(device));
  *pool = create(device,
                 is_managed  ? MEMORY_MANAGED
                 : on_device ? MEMORY_DEVICE
                             : MEMORY_PINNED,
                 properties->maxSize);
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  API_BEGIN();
  TRY(handle_check(HANDLE_POOL, pool));
  TRY(check_device(pool->device));
  REQUIRE(pool != pools[pool->device].initial, cudaErrorInvalidValue,
          "a default pool cannot be destroyed");
  if (pools[pool->device].current == pool)
    pools[pool->device].current = pools[pool->device].initial;
  handle_forget(HANDLE_POOL, pool);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  API_BEGIN();
  REQUIRE_POINTER(pool);
  TRY(check_device(device));
  *pool = pools[device].initial;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
  API_BEGIN();
  REQUIRE_POINTER(pool);
  TRY(check_device(device));
  *pool = pools[device].current;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  API_BEGIN();
  TRY(check_device(device));
  TRY(handle_check(HANDLE_POOL, pool));
  REQUIRE(pool->device == device, cudaErrorInvalidValue, "the pool is on device %d", pool->device);
  pools[device].current = pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
  API_BEGIN();
  TRY(handle_check(HANDLE_POOL, pool));
  HOLD(&pools_lock);
  uint64_t *reserved = &pool->attributes[cudaMemPoolAttrReservedMemCurrent];
  *reserved = round_up(
      larger(smaller(kept_bytes, *reserved), pool->attributes[cudaMemPoolAttrUsedMemCurrent]),
      POOL_GRANULE);
  return cudaSuccess;
}

static cudaError_t check_attribute(const Pool *pool, cudaMemPoolAttr attribute, const void *value) {
  TRY(handle_check(HANDLE_POOL, pool));
  REQUIRE_POINTER(value);
  REQUIRE(attribute > 0 && attribute < COUNT_OF(pool->attributes), cudaErrorInvalidValue,
          "there is no attribute %d", (int)attribute);
  return cudaSuccess;
}

static bool is_int(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  API_BEGIN();
  TRY(check_attribute(pool, attribute, value));
  HOLD(&pools_lock);
  if (is_int(attribute))
    *(int *)value = (int)pool->attributes[attribute];
  else
    *(uint64_t *)value = pool->attributes[attribute];
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  API_BEGIN();
  TRY(check_attribute(pool, attribute, value));
  uint64_t given = is_int(attribute) ? (uint64_t)(*(int *)value != 0) : *(uint64_t *)value;
  bool is_peak =
      attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
  REQUIRE(attribute <= cudaMemPoolAttrReleaseThreshold || (is_peak && !given),
          cudaErrorInvalidValue,
          "of the usage attributes, only a high watermark can be set, and only to 0");
  HOLD(&pools_lock);
  pool->attributes[attribute] = given;
  pool_add_usage(pool, 0);
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *grants,
                                 size_t count) {
  API_BEGIN();
  TRY(handle_check(HANDLE_POOL, pool));
  REQUIRE_POINTER(grants);
  HOLD(&pools_lock);
  for (const cudaMemAccessDesc *grant = grants; grant < grants + count; grant++) {
    TRY(device_check_number(grant->location.id));
    pool->readers &= ~(1U << grant->location.id);
    pool->readers |= (unsigned)(grant->flags != cudaMemAccessFlagsProtNone) << grant->location.id;
  }
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 cudaMemLocation *location) {
  API_BEGIN();
  REQUIRE_POINTER(flags);
  REQUIRE_POINTER(location);
  TRY(handle_check(HANDLE_POOL, pool));
  TRY(device_check_number(location->id));
  HOLD(&pools_lock);
  *flags = pool->readers >> location->id & 1 ? cudaMemAccessFlagsProtReadWrite
                                             : cudaMemAccessFlagsProtNone;
  return cudaSuccess;
}

/* ---- The memory of graphs ---- */

/* CUDA counts a graph's freed memory as used until cudaDeviceGraphMemTrim, so "used" is the same as
 * "reserved". */
static cudaError_t translate(cudaGraphMemAttributeType attribute, cudaMemPoolAttr *same) {
  REQUIRE((unsigned)attribute <= cudaGraphMemAttrReservedMemHigh, cudaErrorInvalidValue,
          "there is no attribute %d", (int)attribute);
  bool is_peak =
      attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
  *same = is_peak ? cudaMemPoolAttrReservedMemHigh : cudaMemPoolAttrReservedMemCurrent;
  return cudaSuccess;
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  API_BEGIN();
  TRY(device_check_number(device));
  return cudaMemPoolTrimTo(pool_for_graphs(device), 0);
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void *value) {
  API_BEGIN();
  cudaMemPoolAttr same;
  TRY(device_check_number(device));
  TRY(translate(attribute, &same));
  return cudaMemPoolGetAttribute(pool_for_graphs(device), same, value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void *value) {
  API_BEGIN();
  cudaMemPoolAttr same;
  TRY(device_check_number(device));
  TRY(translate(attribute, &same));
  return cudaMemPoolSetAttribute(pool_for_graphs(device), same, value);
}
