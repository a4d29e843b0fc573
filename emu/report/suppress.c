#include "emu/report/suppress.h"
#include "base/text.h"
#include "base/util.h"
#include "base/array.h"
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  uint32_t kinds, line;
  const char *file;
} Rule;

static char *text; /* the rules point into it */
static ARRAY_OF(Rule) rules;

static char *trim(char *start) {
  while (isspace((unsigned char)*start)) start++;
  for (char *end = start + strlen(start); end > start && isspace((unsigned char)end[-1]);)
    *--end = '\0';
  return start;
}

static void add_rule(const char *path, unsigned number, char *line) {
  char *gap = line + strcspn(line, " \t");
  if (!*gap) emu_fail("%s:%u: expected 'KIND FILE[:LINE]', not '%s'", path, number, line);
  *gap = '\0';
  char *file = trim(gap + 1), *colon = strrchr(file, ':');
  Rule rule = {.file = file};
  for (FindingKind kind = 0; kind < KIND_COUNT; kind++)
    rule.kinds |= (uint32_t)(fnmatch(line, kind_tag(kind), 0) == 0) << kind;
  if (!rule.kinds)
    emu_fail("%s:%u: there is no kind of finding called '%s' ('cuemu explain' lists them)", path,
             number, line);
  if (colon) {
    char *end;
    rule.line = strtoul(colon + 1, &end, 10);
    if (!rule.line || *end) emu_fail("%s:%u: '%s' is not a line number", path, number, colon + 1);
    *colon = '\0';
  }
  ARRAY_APPEND(&rules, rule);
}

void suppressions_load(const char *path) {
  text = text_read_plain(path);
  if (!text) emu_fail("cannot read the suppressions in '%s': %s", path, strerror(errno));
  char *rest = text;
  for (unsigned number = 1; rest; number++) {
    char *line = strsep(&rest, "\n");
    for (char *hash = line; (hash = strchr(hash, '#')); hash += *hash != '\0')
      if (hash == line || isspace((unsigned char)hash[-1])) *hash = '\0';
    line = trim(line);
    if (*line) add_rule(path, number, line);
  }
}

/* A pattern matches the whole path, or its end from any slash on. */
static bool matches_path(const char *pattern, const char *path) {
  for (const char *tail = path;; tail++) {
    if (strcmp(pattern, tail) == 0 || fnmatch(pattern, tail, FNM_NOESCAPE) == 0) return true;
    tail = strchr(tail, '/');
    if (!tail) return false;
  }
}

bool suppressions_match(FindingKind kind, const CuemuSite *site) {
  for (size_t i = 0; site->file && i < rules.count; i++) {
    const Rule *rule = &rules.items[i];
    if (rule->kinds >> kind & 1 && (!rule->line || rule->line == site->line) &&
        (matches_path(rule->file, site->file->name) || matches_path(rule->file, site->file->path)))
      return true;
  }
  return false;
}
