/* nvtx3.hpp: the common part of NVTX's C++ interface, which does nothing. */
#ifndef CUEMU_NVTX_HPP
#define CUEMU_NVTX_HPP
#include "nvToolsExt.h"

namespace nvtx3 {
inline namespace v1 {
struct domain {
  struct global {};
};

/* Stands for every name, colour, payload and range. */
struct __attribute__((unused)) inert {
  template <class... Anything> constexpr inert(const Anything &...) {}
  template <class Tag> static const inert &get() {
    static const inert only;
    return only;
  }
};
using rgb = inert;
using argb = inert;
using color = inert;
using category = inert;
using message = inert;
using payload = inert;
using event_attributes = inert;
using named_category = inert;
using registered_string = inert;
using scoped_range = inert;
using unique_range = inert;
using range_handle = inert;
template <class Domain = domain::global> using named_category_in = inert;
template <class Domain = domain::global> using registered_string_in = inert;
template <class Domain = domain::global> using scoped_range_in = inert;
template <class Domain = domain::global> using unique_range_in = inert;

template <class... Anything> void mark(const Anything &...) {}
template <class Domain, class... Anything> void mark_in(const Anything &...) {}
template <class... Anything> range_handle start_range(const Anything &...) { return {}; }
template <class Domain, class... Anything> range_handle start_range_in(const Anything &...) {
  return {};
}
inline void end_range(range_handle) {}
template <class Domain> void end_range_in(range_handle) {}
} // namespace v1
} // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(Domain)

#endif
