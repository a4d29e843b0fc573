#include "emu/execute/weak/late_copies.h"
#include "emu/check/check.h"
#include <string.h>

static bool is_copy(const Access *access) {
  return access->site->flags & (SITE_ASYNC_COPY | SITE_NOTED_COPY) &&
         access->object->kind == OBJECT_SHARED;
}

bool late_copy_write(const Access *access, const char *before) {
  if (!is_copy(access)) return false;
  stores_drop_range(access->address, access->size);
  for (uint32_t at = 0, part; at < access->size; at += part) {
    part = granule_part(access->address + at, access->size - at);
    stores_add(access->address + at, part, before + at)->is_copy = true;
  }
  return true;
}

bool late_copy_read(const Access *access, char *bytes, ChoiceStream *stream) {
  bool is_stale = false;
  for (uint32_t at = 0, part; at < access->size; at += part) {
    Access piece = *access;
    piece.address += at;
    StoredLocation *copy = stores_find(piece.address, 1);
    uint32_t offset = copy ? piece.address - copy->address : 0;
    piece.size = part = copy ? smaller(copy->size - offset, access->size - at) : 1;
    if (!copy) continue;
    if (copy->is_copy && check_is_being_copied(&piece) && choose(CHOICE_COPY, 2, stream)) {
      memcpy(bytes + at, copy->versions[0].bytes + offset, part);
      is_stale = true;
    } else {
      stores_drop(copy);
    }
  }
  return is_stale;
}

bool late_copy_misses_stores(const Access *access, char *bytes, ChoiceStream *stream) {
  if (!(access->site->flags & SITE_ASYNC_SOURCE)) return false;
  bool is_stale = false;
  for (uint32_t at = 0; at < access->size; at++) {
    const StoredLocation *stored = stores_find(access->address + at, 1);
    if (!stored || stored->count < 2 || stored->address != access->address + at ||
        stored->size > access->size - at || !check_lacks_proxy_fence(access, stored->address) ||
        choose(CHOICE_STORE, 2, stream) == 0)
      continue;
    memcpy(bytes + at, stored->versions[stored->count - 2].bytes, stored->size);
    is_stale = true;
  }
  return is_stale;
}

bool late_copy_overtaken(const Access *access, ChoiceStream *stream) {
  if (is_copy(access) || !check_is_being_copied(access)) return false;
  StoredLocation *copy = stores_find(access->address, 1);
  if (!copy || !copy->is_copy || access->address + access->size > copy->address + copy->size ||
      choose(CHOICE_COPY, 2, stream) == 0)
    return false;
  memcpy(copy->versions[0].bytes + (access->address - copy->address), access->bytes, access->size);
  return true;
}

void late_copy_pass_on(const Access *access, ChoiceStream *stream) {
  for (uint32_t at = 0, part; at < access->size; at += part) {
    part = granule_part(access->address + at, access->size - at);
    char *destination = check_pending_destination(access->address + at);
    if (!destination) continue;
    if (choose(CHOICE_SOURCE, 2, stream))
      memcpy(destination, access->bytes + at, part);
    else
      check_source_is_read(access->address + at);
  }
}
