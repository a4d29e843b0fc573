#include "base/formats/atomic_log.h"
#include "base/util.h"

#define LAYOUT "[IIIIIIIIbbbo]"

json_t *logged_atomic_json(const LoggedAtomic *atomic) {
  json_t *after = json_array();
  size_t count = COUNT_OF(atomic->after.bits);
  while (count && !atomic->after.bits[count - 1]) count--;
  for (size_t i = 0; i < count; i++)
    json_array_append_new(after, json_integer((json_int_t)atomic->after.bits[i]));
  return json_pack(LAYOUT, (json_int_t)atomic->thread.launch, (json_int_t)atomic->thread.block,
                   (json_int_t)atomic->thread.rank, (json_int_t)atomic->site,
                   (json_int_t)atomic->owner, (json_int_t)atomic->word, (json_int_t)atomic->words,
                   (json_int_t)atomic->group, atomic->is_load, atomic->waits, atomic->is_futile,
                   after);
}

bool logged_atomic_parse(const json_t *json, LoggedAtomic *atomic) {
  json_int_t launch, block, rank, site, owner, word, words, group;
  int is_load, waits, is_futile;
  json_t *after;
  if (json_unpack((json_t *)json, LAYOUT, &launch, &block, &rank, &site, &owner, &word, &words,
                  &group, &is_load, &waits, &is_futile, &after) != 0)
    return false;
  *atomic = (LoggedAtomic){
      {launch, block, rank}, site, owner, word, words, group, is_load, waits, is_futile, {{0}}};
  for (size_t i = 0; i < COUNT_OF(atomic->after.bits); i++)
    atomic->after.bits[i] = json_integer_value(json_array_get(after, i));
  return true;
}
