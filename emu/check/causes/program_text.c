#include "emu/check/causes/program_text.h"
#include "emu/report/place.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SUBSCRIPT = 80 };

static uint32_t parent_of(const CuemuModule *module, uint32_t site) {
  return context_at(module, site)->construct;
}

uint32_t function_around(const CuemuModule *module, uint32_t site) {
  uint32_t outermost = parent_of(module, site);
  while (parent_of(module, outermost)) outermost = parent_of(module, outermost);
  return outermost;
}

bool construct_contains(const CuemuModule *module, uint32_t construct, uint32_t site) {
  while (site && site != construct) site = parent_of(module, site);
  return site != 0;
}

uint32_t construct_around(const CuemuModule *module, uint32_t a, uint32_t b, unsigned traits) {
  for (uint32_t at = parent_of(module, a); at; at = parent_of(module, at))
    if ((!traits || context_at(module, at)->traits & traits) && construct_contains(module, at, b))
      return at;
  return 0;
}

uint32_t divergent_construct(const CuemuModule *module, uint32_t construct) {
  uint32_t found = 0;
  for (; construct; construct = parent_of(module, construct)) {
    const CuemuContext *context = context_at(module, construct);
    if (context->traits & CONSTRUCT_HAS_BARRIER) break;
    if (context->inputs & INPUT_THREAD) found = construct;
  }
  return found;
}

uint32_t statement_within(const CuemuModule *module, uint32_t construct, uint32_t site) {
  while (parent_of(module, site) && parent_of(module, site) != construct)
    site = parent_of(module, site);
  return site;
}

uint32_t in_users_code(const CuemuModule *module, uint32_t site) {
  while (module->sites[site].flags & SITE_LIBRARY && module->sites[site].caller)
    site = module->sites[site].caller;
  return site;
}

static bool is_within_call(const CuemuModule *module, uint32_t call, uint32_t site) {
  while (site && site != call) site = module->sites[site].caller;
  return site == call;
}

uint32_t in_common_function(const CuemuModule *module, uint32_t site, uint32_t other) {
  while (!is_within_call(module, module->sites[site].caller, other))
    site = module->sites[site].caller;
  return in_users_code(module, site);
}

bool is_in_grid_barrier(const CuemuModule *module, const CuemuSite *site) {
  const char *name = site->variable ? module->variables[site->variable].name : NULL;
  return name && strstr(name, "__cuemu_grid_barriers");
}

static bool is_in_name(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

Phrase position_phrase(const char *noun, CuemuDim shape, uint64_t rank) {
  CuemuDim at = dim_unrank(shape, rank);
  if (shape.z > 1) return phrase_of("%s (%u,%u,%u)", noun, at.x, at.y, at.z);
  return shape.y > 1 ? phrase_of("%s (%u,%u)", noun, at.x, at.y) : phrase_of("%s %u", noun, at.x);
}

Phrase line_phrase(const CuemuSite *site, const CuemuSite *seen_from) {
  if (!site->file || !seen_from->file || strcmp(site->file->path, seen_from->file->path) == 0)
    return phrase_of("line %u", site->line);
  const char *slash = strrchr(site->file->name, '/');
  return phrase_of("line %u of %s", site->line, slash ? slash + 1 : site->file->name);
}

/* To the compiler, a `?:` or a `&&` is a conditional statement too. */
static bool follows_if(const CuemuSite *site) {
  char *line = source_line(site->file, site->line);
  bool is_found = false;
  for (const char *at = line; at && (at = strstr(at, "if")) && at - line < site->column; at++)
    is_found |= (at == line || !is_in_name(at[-1])) && !is_in_name(at[2]);
  free(line);
  return is_found;
}

Phrase statement_phrase(const CuemuSite *site, const CuemuSite *seen_from) {
  unsigned traits = site->context.traits;
  const char *kind = traits & CONSTRUCT_LOOP                              ? "the loop at "
                     : traits & CONSTRUCT_CONDITIONAL && follows_if(site) ? "the 'if' at "
                                                                          : "";
  return phrase_of("%s%s", kind, line_phrase(site, seen_from).text);
}

bool lacks_braces(const CuemuSite *loop, const CuemuSite *body) {
  if (loop->flags & SITE_PYTHON) return false;
  if (!loop->file || loop->file != body->file || loop->line > body->line) return false;
  bool is_bare = true;
  for (unsigned number = loop->line; is_bare && number <= body->line; number++) {
    char *line = source_line(loop->file, number);
    const char *brace = line ? strchr(line, '{') : NULL;
    is_bare = line && (!brace || (number == body->line && brace - line >= body->column));
    free(line);
  }
  return is_bare;
}

/* The length of the text from `open` to its closing bracket; 0 if the line ends first. */
static size_t bracketed_length(const char *open) {
  int depth = 0;
  for (const char *at = open; *at; at++)
    if (!(depth += (*at == '[') - (*at == ']'))) return at - open - 1;
  return 0;
}

/* A load stands at its array's name, and a store at the operator after it. */
static Phrase find_subscript(const char *line, const char *array, size_t column) {
  size_t name_length = strlen(array);
  Phrase found = {""};
  for (const char *at = line; (at = strstr(at, array)) && (size_t)(at - line) < column; at++) {
    const char *open = at + name_length;
    if (*open != '[' || (at > line && is_in_name(at[-1]))) continue;
    size_t length = bracketed_length(open);
    if (!length || length > LONGEST_SUBSCRIPT || open[length + 2] == '[') return (Phrase){""};
    const char *after = open + length + 2;
    after += strspn(after, " \t");
    if ((size_t)(at - line) + 1 == column || (size_t)(after - line) + 1 == column)
      found = phrase_of("%.*s", (int)length, open + 1);
  }
  return found;
}

Phrase subscript_phrase(const CuemuSite *site, const char *array) {
  char *line = array ? source_line(site->file, site->line) : NULL;
  Phrase phrase = line ? find_subscript(line, array, site->column) : (Phrase){""};
  free(line);
  return phrase;
}
