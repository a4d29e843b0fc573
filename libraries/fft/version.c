#include "cufft.h"
#include "libraries/common/call.h"

cufftResult cufftGetVersion(int *version) {
  LIBRARY_SCOPE(__func__);
  if (version) *version = CUFFT_VERSION;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
  static const int parts[] = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
  LIBRARY_SCOPE(__func__);
  LIBRARY_REQUIRE(value, CUFFT_INVALID_VALUE, "'value' is null");
  LIBRARY_REQUIRE((unsigned)type < COUNT_OF(parts), CUFFT_INVALID_TYPE, "%d is not a property",
                  type);
  *value = parts[type];
  return CUFFT_SUCCESS;
}
