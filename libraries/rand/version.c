#include "curand.h"
#include "libraries/common/call.h"

curandStatus_t curandGetVersion(int *version) {
  LIBRARY_SCOPE(__func__);
  LIBRARY_REQUIRE(version, CURAND_STATUS_OUT_OF_RANGE, "'version' is null");
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType type, int *value) {
  static const int parts[] = {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
  LIBRARY_SCOPE(__func__);
  LIBRARY_REQUIRE(value, CURAND_STATUS_OUT_OF_RANGE, "'value' is null");
  LIBRARY_REQUIRE((unsigned)type < COUNT_OF(parts), CURAND_STATUS_OUT_OF_RANGE,
                  "%d is not a property", type);
  *value = parts[type];
  return CURAND_STATUS_SUCCESS;
}
