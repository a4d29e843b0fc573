/* cuemu explain. The pages are in tools/explain/, and the first line of each is its summary. */
#include "base/kinds.h"
#include "base/text.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <string.h>

static char *page_of(FindingKind kind) {
  g_autofree char *name = g_strdup_printf("lib/cuemu/explain/%s.txt", kind_tag(kind)),
                  *path = installed_path(name);
  char *page = text_read(path, NULL);
  if (!page) fail("cannot read '%s': %s", path, g_strerror(errno));
  return page;
}

static void list_kinds(void) {
  puts("usage: cuemu explain KIND\n\nThe kinds of finding:");
  for (FindingKind kind = 0; kind < KIND_COUNT; kind++) {
    g_autofree char *page = page_of(kind);
    printf("  %-19s %.*s\n", kind_tag(kind), (int)strcspn(page, "\n"), page);
  }
}

COMMAND(explain, "explains a kind of finding") {
  if (!words[0] || strcmp(words[0], "--help") == 0) {
    list_kinds();
    return 0;
  }
  if (words[1]) fail("explain takes one kind of finding");
  const char *tag = words[0] + (*words[0] == '['); /* as pasted from a report */
  FindingKind kind = kind_from_tag(tag, strcspn(tag, "]"));
  if (kind == KIND_COUNT)
    fail("there is no kind of finding called '%s'; 'cuemu explain' lists them", words[0]);
  g_autofree char *page = page_of(kind);
  printf("%s: %s", kind_tag(kind), page);
  return 0;
}
