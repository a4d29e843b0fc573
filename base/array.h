/* array.h: growable arrays, for the code that is linked into users' programs and so has no GLib. */
#ifndef CUEMU_BASE_ARRAY_H
#define CUEMU_BASE_ARRAY_H
#include "base/util.h"
#include <stdlib.h>

/* An array that is all zeros is empty. */
#define ARRAY_OF(Item)                                                                             \
  struct {                                                                                         \
    Item *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

/* Makes room for `more` items after the last. This may move the items. */
#define ARRAY_RESERVE(array, more)                                                                 \
  ((array)->items = array_reserve((void *)(array)->items, &(array)->capacity,                      \
                                  (array)->count + (more), sizeof(__typeof__(*(array)->items))))
#define ARRAY_APPEND(array, ...)                                                                   \
  (ARRAY_RESERVE(array, 1), (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)
/* Frees the items' storage, and leaves the array empty. */
#define ARRAY_CLEAR(array)                                                                         \
  (free((void *)(array)->items), (array)->items = NULL,                                            \
   (void)((array)->count = (array)->capacity = 0))
/* `item` points to each item in turn. */
#define ARRAY_EACH(item, array)                                                                    \
  for (__typeof__(&*(array)->items) item = (array)->items;                                         \
       item && item < (array)->items + (array)->count; item++)

static inline void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (needed <= *capacity) return items;
  *capacity = larger(needed, 2 * *capacity + 2);
  return emu_resize(items, *capacity * item_size);
}

#endif
