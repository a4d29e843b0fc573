#include "base/kinds.h"
#include <string.h>

#define AS_TAG(kind, tag) tag,
static const char *const tags[] = {FINDING_KINDS(AS_TAG)};

const char *kind_tag(FindingKind kind) { return tags[kind]; }

FindingKind kind_from_tag(const char *tag, size_t length) {
  FindingKind kind = 0;
  while (kind < KIND_COUNT &&
         (strlen(tags[kind]) != length || memcmp(tags[kind], tag, length) != 0))
    kind++;
  return kind;
}
