/* nvtx3.hpp: the common part of NVTX's C++ interface. */
#ifndef CUEMU_NVTX_HPP
#define CUEMU_NVTX_HPP
#include "nvToolsExt.h"

namespace nvtx3 {
inline namespace v1 {
struct domain {
  struct global {};
};

template <class Domain> nvtxDomainHandle_t domain_handle() {
  static const nvtxDomainHandle_t handle = nvtxDomainCreateA(Domain::name);
  return handle;
}
template <> inline nvtxDomainHandle_t domain_handle<domain::global>() { return nullptr; }

/* Stands for every colour, category and payload, which are not shown. */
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
using payload = inert;
using named_category = inert;
template <class Domain = domain::global> using named_category_in = inert;

/* Keeps the text among its arguments, which has to outlive it. */
class __attribute__((unused)) event_attributes {
public:
  template <class... Anything> event_attributes(const Anything &...each) : attributes() {
    int taken[] = {0, (take(each, 0), 0)...};
    (void)taken;
  }
  const nvtxEventAttributes_t *get() const { return &attributes; }

private:
  void take(const char *text, int) {
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = text;
  }
  void take(const wchar_t *text, int) {
    attributes.messageType = NVTX_MESSAGE_TYPE_UNICODE;
    attributes.message.unicode = text;
  }
  template <class Other>
  auto take(const Other &other, int) -> decltype((void)other.get()->message) {
    attributes = *other.get();
  }
  template <class Text> auto take(const Text &text, int) -> decltype((void)text.c_str()) {
    take(text.c_str(), 0);
  }
  template <class Other> void take(const Other &, long) {}

  nvtxEventAttributes_t attributes;
};
using message = event_attributes;

template <class Domain = domain::global> struct registered_string_in {
  registered_string_in(const char *text)
      : handle(nvtxDomainRegisterStringA(domain_handle<Domain>(), text)) {}
  template <class Text, class = decltype(static_cast<Text *>(nullptr)->c_str())>
  registered_string_in(const Text &text) : registered_string_in(text.c_str()) {}
  template <class Tag> static const registered_string_in &get() {
    static const registered_string_in only(Tag::message);
    return only;
  }
  const char *c_str() const { return reinterpret_cast<const char *>(handle); }

private:
  nvtxStringHandle_t handle;
};
using registered_string = registered_string_in<>;

template <class Domain = domain::global> struct scoped_range_in {
  template <class... Anything> explicit scoped_range_in(const Anything &...each) {
    nvtxDomainRangePushEx(domain_handle<Domain>(), event_attributes(each...).get());
  }
  scoped_range_in(const scoped_range_in &) = delete;
  ~scoped_range_in() { nvtxDomainRangePop(domain_handle<Domain>()); }
};
using scoped_range = scoped_range_in<>;

struct range_handle {
  nvtxRangeId_t id;
};

template <class Domain = domain::global, class... Anything>
range_handle start_range_in(const Anything &...each) {
  return {nvtxDomainRangeStartEx(domain_handle<Domain>(), event_attributes(each...).get())};
}
template <class... Anything> range_handle start_range(const Anything &...each) {
  return start_range_in<>(each...);
}
inline void end_range(range_handle range) { nvtxRangeEnd(range.id); }
template <class Domain = domain::global> void end_range_in(range_handle range) { end_range(range); }

template <class Domain = domain::global> struct unique_range_in {
  template <class... Anything>
  explicit unique_range_in(const Anything &...each) : range(start_range_in<Domain>(each...)) {}
  unique_range_in(unique_range_in &&other) noexcept : range(other.range) { other.range.id = 0; }
  unique_range_in &operator=(unique_range_in &&other) noexcept {
    range_handle taken = other.range;
    other.range.id = 0;
    end_range(range);
    range = taken;
    return *this;
  }
  ~unique_range_in() { end_range(range); }

private:
  range_handle range;
};
using unique_range = unique_range_in<>;

template <class... Anything> void mark(const Anything &...) {}
template <class Domain, class... Anything> void mark_in(const Anything &...) {}
} // namespace v1
} // namespace nvtx3

#define NVTX3_FUNC_RANGE_IN(Domain) const ::nvtx3::scoped_range_in<Domain> nvtx3_range_{__func__};
#define NVTX3_FUNC_RANGE() NVTX3_FUNC_RANGE_IN(::nvtx3::domain::global)

#endif
