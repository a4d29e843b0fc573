#include "tools/fix/patch.h"
#include "base/formats/report_format.h"
#include <stdlib.h>
#include <string.h>

enum { CONTEXT = 3 };

/* Lines are counted from 0. */
typedef struct {
  int old_begin, old_end, new_begin, new_end;
} Change;

typedef struct {
  GPtrArray *old, *new; /* lines, with their ends */
  GArray *changes;
} Difference;

static GPtrArray *lines_of(const char *start, const char *text) {
  g_autofree char *whole = g_strconcat(start, text, NULL);
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  for (const char *line = whole; *line;) {
    size_t length = strcspn(line, "\n");
    length += line[length] != '\0';
    g_ptr_array_add(lines, g_strndup(line, length));
    line += length;
  }
  return lines;
}

/* Changes arrive from the last to the first. */
static void add_change(GArray *changes, Change change) {
  Change *next = changes->len ? &g_array_index(changes, Change, 0) : NULL;
  if (next && next->old_begin == change.old_end && next->new_begin == change.new_end)
    *next = (Change){change.old_begin, next->old_end, change.new_begin, next->new_end};
  else
    g_array_prepend_val(changes, change);
}

static bool comes_by_insertion(const int *row, int edits, int diagonal) {
  return diagonal == -edits || (diagonal != edits && row[diagonal - 1] < row[diagonal + 1]);
}

/* Myers's algorithm. Row d has, for each diagonal x - y, the furthest x that d edits reach. */
static GArray *changes_between(const GPtrArray *old, const GPtrArray *new) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
  int x = 0, y = 0, edits = -1;
  static const int start[3];
  const int *last = start + 1;
  for (bool is_done = false; !is_done;) {
    edits++;
    int *row = g_new0(int, 2 * edits + 1);
    g_ptr_array_add(rows, row);
    for (int k = -edits; k <= edits && !is_done; k += 2) {
      x = comes_by_insertion(last, edits, k) ? last[k + 1] : last[k - 1] + 1;
      for (y = x - k;
           x < (int)old->len && y < (int)new->len && !strcmp(old->pdata[x], new->pdata[y]); y++)
        x++;
      row[edits + k] = x;
      is_done = x >= (int)old->len && y >= (int)new->len;
    }
    last = row + edits;
  }
  GArray *changes = g_array_new(false, false, sizeof(Change));
  for (int k = x - y; edits > 0; edits--) {
    last = (int *)rows->pdata[edits - 1] + edits - 1;
    bool inserts = comes_by_insertion(last, edits, k);
    k += inserts ? 1 : -1;
    add_change(changes, (Change){last[k], last[k] + !inserts, last[k] - k, last[k] - k + inserts});
  }
  return changes;
}

static Difference difference_of(const Source *source, const char *start) {
  GPtrArray *old = lines_of(start, original_text(source->path)),
            *new = lines_of(start, source->text);
  return (Difference){old, new, changes_between(old, new)};
}

static void print_lines(FILE *out, char sign, const GPtrArray *lines, int begin, int end) {
  for (int i = begin; i < end; i++)
    fprintf(out, "%c%s%s", sign, (char *)lines->pdata[i],
            g_str_has_suffix(lines->pdata[i], "\n") ? "" : "\n\\ No newline at end of file\n");
}

static void print_hunk(FILE *out, const Difference *difference, const Change *first,
                       const Change *last) {
  int before = MIN(CONTEXT, first->old_begin),
      after = MIN(CONTEXT, (int)difference->old->len - last->old_end),
      at = first->old_begin - before;
  fprintf(out, "@@ -%d,%d +%d,%d @@\n", at + 1, last->old_end + after - at,
          first->new_begin - before + 1, last->new_end - first->new_begin + before + after);
  for (const Change *change = first; change <= last; at = change++->old_end) {
    print_lines(out, ' ', difference->old, at, change->old_begin);
    print_lines(out, '-', difference->old, change->old_begin, change->old_end);
    print_lines(out, '+', difference->new, change->new_begin, change->new_end);
  }
  print_lines(out, ' ', difference->old, at, at + after);
}

const char *shown_path(const char *path) {
  g_autofree char *folder = realpath(".", NULL), *prefix = g_build_filename(folder, "/", NULL);
  return folder && g_str_has_prefix(path, prefix) ? path + strlen(prefix) : path;
}

/* As git writes it: a tab ends a name with spaces, and other odd names are quoted. */
static void print_name(FILE *out, const char *sign, const char *side, const char *path) {
  g_autofree char *name = g_strconcat(*path == '/' ? "" : side, path, NULL),
                  *escaped = g_strescape(name, NULL);
  if (strpbrk(name, "\"\\\t\r\n"))
    fprintf(out, "%s \"%s\"\n", sign, escaped);
  else
    fprintf(out, "%s %s%s\n", sign, name, strchr(name, ' ') ? "\t" : "");
}

static void print_file(const Source *source, FILE *out) {
  const char *mark = byte_order_mark(source->path);
  bool is_utf16 = strlen(mark) == 2;
  if (is_utf16)
    fprintf(stderr, "cuemu: note: '%s' is in UTF-16, which patch cannot change; --write can\n",
            shown_path(source->path));
  Difference difference = difference_of(source, is_utf16 ? "" : mark);
  print_name(out, "---", "a/", shown_path(source->path));
  print_name(out, "+++", "b/", shown_path(source->path));
  const Change *first = (Change *)difference.changes->data, *end = first + difference.changes->len;
  for (const Change *last = first; last < end; last++) {
    if (last + 1 < end && last[1].old_begin - last->old_end <= 2 * CONTEXT) continue;
    print_hunk(out, &difference, first, last);
    first = last + 1;
  }
}

void patch_print(const Revision *revision, FILE *out) {
  g_autoptr(GPtrArray) sources = revision_sources(revision);
  for (guint i = 0; i < sources->len; i++) print_file(sources->pdata[i], out);
}

int patch_original_line(const Source *source, int line) {
  const GArray *changes = difference_of(source, "").changes;
  for (guint i = changes->len; i-- > 0;) {
    Change change = g_array_index(changes, Change, i);
    if (line > change.new_begin) return change.old_end + MAX(line - change.new_end, 0);
  }
  return line;
}

static json_t *replacement_of(const Difference *difference, Change change) {
  g_autoptr(GString) text = g_string_new("");
  for (int i = change.new_begin; i < change.new_end; i++)
    g_string_append(text, difference->new->pdata[i]);
  bool is_open = change.old_end > change.old_begin &&
                 !g_str_has_suffix(difference->old->pdata[change.old_end - 1], "\n");
  return json_pack("{si si so so*}", "line", change.old_begin + 1, "removed_lines",
                   change.old_end - change.old_begin, "text", json_text(text->str),
                   "no_last_line_end", is_open ? json_true() : NULL);
}

json_t *patch_as_json(const Revision *revision) {
  g_autoptr(GPtrArray) sources = revision_sources(revision);
  json_t *files = json_array();
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    Difference difference = difference_of(source, "");
    json_t *replacements = json_array();
    for (guint j = 0; j < difference.changes->len; j++)
      json_array_append_new(
          replacements, replacement_of(&difference, g_array_index(difference.changes, Change, j)));
    json_array_append_new(
        files, json_pack("{so so}", "path", json_text(source->path), "replacements", replacements));
  }
  return files;
}
