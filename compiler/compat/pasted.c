#include "compiler/compat/pasted.h"
#include "compiler/compat/refusals.h"
#include "compiler/compat/tokens.h"
#include <stdio.h>

typedef struct {
  gunichar first, last;
  const char *name, *plain; /* no `plain`: it is a space */
} Lookalike;

static const Lookalike lookalikes[] = {
    {0xa0, 0xa0, "a non-breaking space", NULL},
    {0x202f, 0x202f, "a non-breaking space", NULL},
    {0x2000, 0x200a, "a typographic space", NULL},
    {0x200b, 0x200f, "an invisible character", NULL},
    {0xfeff, 0xfeff, "a byte-order mark", NULL},
    {0x3000, 0x3000, "a full-width space", NULL},
    {0x2018, 0x201b, "a curly quote", "'"},
    {0x201c, 0x201f, "a curly quote", "\""},
    {0x91, 0x92, "a curly quote", "'"}, /* These three rows are bytes of Windows-1252. */
    {0x93, 0x94, "a curly quote", "\""},
    {0x96, 0x97, "a typographic dash", "-"},
    {0x2010, 0x2015, "a typographic dash", "-"},
    {0x2212, 0x2212, "a minus sign", "-"},
    {0xd7, 0xd7, "a multiplication sign", "*"},
    {0x2217, 0x2217, "a typographic asterisk", "*"},
    {0xfb00, 0xfb04, "a ligature", "its letters"},
    {0xff01, 0xff5e, "a full-width character", "its ASCII form"},
};

typedef struct {
  char *at;
  size_t length;
  gunichar code;
  const Lookalike *lookalike;
} Found;

/* A byte that is not UTF-8 stands for itself, as in Latin-1. */
static Found character_at(char *at) {
  gunichar code = g_utf8_get_char_validated(at, -1);
  Found found = g_unichar_validate(code) ? (Found){at, g_utf8_next_char(at) - at, code, NULL}
                                         : (Found){at, 1, (guchar)*at, NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++)
    if (found.code >= lookalikes[i].first && found.code <= lookalikes[i].last)
      found.lookalike = &lookalikes[i];
  return found;
}

static Found find(char *from, bool wants_space) {
  for (Token token = token_at(from); token.length; token = after(token)) {
    for (char *at = token.start; is_word(token) && at < token.start + token.length;) {
      Found found = *at & 0x80 ? character_at(at) : (Found){.length = 1};
      if (found.lookalike && !found.lookalike->plain == wants_space) return found;
      if (*at == '"') break; /* a raw string */
      at += found.length;
    }
  }
  return (Found){0};
}

static Place place_of(const GString *text, const char *path, Found found) {
  unsigned line = 1;
  const char *start = text->str;
  for (const char *at = start; at < found.at; at++) {
    line += *at == '\n';
    if (*at == '\n') start = at + 1;
  }
  return (Place){path, line, found.at - start + 1};
}

static bool tidy_line_ends(GString *text) {
  bool changed = false, is_utf8 = g_utf8_validate(text->str, (gssize)text->len, NULL);
  bool in_comment = false;
  for (char *at = text->str; *at; at++) {
    if (at[0] == '\r' && at[1] != '\n') changed = (*at = '\n');
    if (*at == '\032' && !at[1]) changed = (*at = '\n');
    in_comment = *at != '\n' && (in_comment || (at[0] == '/' && at[1] == '/'));
    /* In GBK, Big5 and Shift JIS a character can end in the byte of a backslash, which would make
     * the next line part of the comment. */
    if (!is_utf8 && in_comment && at[0] & 0x80 && at[1] == '\\') changed = (at[1] = ' ');
  }
  return changed;
}

bool pasted_tidy(GString *text, const char *path) {
  bool changed = tidy_line_ends(text), warned = false;
  for (Found found = {text->str, 0, 0, NULL}; (found = find(found.at, true)).at;) {
    if (!warned)
      warn_refused(place_of(text, path, found),
                   "this is %s (U+%04X); cuemu takes each as a plain space, but nvcc refuses them",
                   found.lookalike->name, found.code);
    memset(found.at, ' ', found.length);
    changed = warned = true;
  }
  return changed;
}

void pasted_explain(const GString *text, const char *path) {
  Found found = find(text->str, false);
  if (!found.at) return;
  Place place = place_of(text, path, found);
  fprintf(stderr,
          "%s:%u:%u: note: this is %s (U+%04X), as web pages and word processors make them; type "
          "%s in its place\n",
          path, place.line, place.column, found.lookalike->name, found.code,
          found.lookalike->plain);
}
