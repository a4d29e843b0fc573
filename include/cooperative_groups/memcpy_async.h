/* memcpy_async.h: copies that the threads of a group share out, and waiting for them. */
#ifndef CUEMU_GROUPS_MEMCPY_ASYNC_H
#define CUEMU_GROUPS_MEMCPY_ASYNC_H
#include "../cooperative_groups.h"

namespace __cuemu {
template <class Group>
CUEMU_DEVICE void copy_together(const Group &group, char *to, const char *from, size_t bytes) {
  constexpr size_t piece = 16;
  for (size_t at = piece * group.thread_rank(); at < bytes; at += piece * group.size()) {
    size_t count = bytes - at < piece ? bytes - at : piece;
    __builtin_memcpy(to + at, from + at, count);
    __cuemu_note_copy(to + at, from + at, count, count, false);
  }
  __cuemu_note_commit();
}
} // namespace __cuemu

CUEMU_BEGIN_GROUPS

template <class Group, class T, class Size>
CUEMU_DEVICE void memcpy_async(const Group &group, T *to, const T *from, const Size &bytes) {
  __cuemu::copy_together(group, (char *)to, (const char *)from, (size_t)bytes);
}

/* This form counts elements. */
template <class Group, class T, class ToCount, class FromCount>
CUEMU_DEVICE auto memcpy_async(const Group &group, T *to, const ToCount &room, const T *from,
                               const FromCount &count) -> decltype(void((size_t)count)) {
  __cuemu::copy_together(group, (char *)to, (const char *)from,
                         sizeof(T) * ((size_t)room < (size_t)count ? (size_t)room : (size_t)count));
}

template <unsigned Newest, class Group> CUEMU_DEVICE void wait_prior(const Group &group) {
  __cuemu_note_wait(Newest);
  group.sync();
}
template <class Group> CUEMU_DEVICE void wait(const Group &group) { wait_prior<0>(group); }

CUEMU_END_GROUPS
#endif
