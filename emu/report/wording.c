#include "emu/report/wording.h"
#include <string.h>

enum { SHOWN_RANGES = 3 };

Phrase at_line(const CuemuSite *site, const Place *seen_from) {
  if (!site || !site->file || !site->line || site->flags & SITE_LIBRARY) return (Phrase){""};
  return strcmp(site->file->path, place_site(seen_from)->file->path) == 0
             ? phrase_of(" at line %u", site->line)
             : phrase_of(" at line %u of %.100s", site->line, site->file->name);
}

Phrase short_name(const char *name) {
  size_t length = strlen(name);
  for (int depth = 0; length && (depth || name[length - 1] == ')');) {
    length--;
    depth += (name[length] == ')') - (name[length] == '(');
  }
  if (strncmp(name, "void ", strlen("void ")) == 0 && length > strlen("void ")) {
    name += strlen("void ");
    length -= strlen("void ");
  }
  return phrase_of("%.*s%s", (int)smaller(length, 60), name, length > 60 ? "..." : "");
}

Phrase task_phrase(const TaskRecord *task, const Place *seen_from) {
  if (!task->name) return phrase_of("the host");
  return phrase_of("the %s%s%s", task->kind == TASK_GRID ? "launch of " : "",
                   short_name(task->name).text, at_line(task->call_site, seen_from).text);
}

static bool has_bit(const uint32_t *bits, uint32_t at) { return bits[at / 32] >> at % 32 & 1; }

Phrase numbers_phrase(const char *noun, const uint32_t *bits, uint32_t count) {
  uint32_t total = 0, shown = 0;
  for (uint32_t at = 0; at < count; at++) total += has_bit(bits, at);
  if (!total) return phrase_of("no %s", noun);
  Phrase phrase = phrase_of("%s%s", noun, plural_s(total));
  for (uint32_t first = 0, ranges = 0; shown < total && ranges < SHOWN_RANGES; first++) {
    if (!has_bit(bits, first)) continue;
    uint32_t last = first;
    while (last + 1 < count && has_bit(bits, last + 1)) last++;
    shown += last - first + 1;
    const char *link = !ranges++ ? " " : shown == total ? " and " : ", ";
    phrase = first == last ? phrase_of("%s%s%u", phrase.text, link, first)
                           : phrase_of("%s%s%u to %u", phrase.text, link, first, last);
    first = last;
  }
  return shown < total ? phrase_of("%s and %u more", phrase.text, total - shown) : phrase;
}
