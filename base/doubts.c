#include "base/doubts.h"
#include <string.h>

#define AS_ROW(name, tag, text) {tag, text},
static const struct {
  const char *tag, *text;
} doubts[] = {DOUBTS(AS_ROW)};

const char *doubt_tag(Doubt doubt) { return doubts[doubt].tag; }

const char *doubt_text(const char *tag) {
  for (int i = 0; i < DOUBT_COUNT; i++)
    if (strcmp(doubts[i].tag, tag) == 0) return doubts[i].text;
  return tag;
}
