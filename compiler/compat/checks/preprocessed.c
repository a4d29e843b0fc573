#include "compiler/compat/checks/preprocessed.h"
#include <stdlib.h>
#include <string.h>

/* The marker is `# 12 "file" flags`, where the flag 3 means a system header. */
static void take_line_marker(Line *line, const char *own_headers) {
  const char *first = strchr(line->text, '"'), *last = strrchr(line->text, '"');
  if (first == last) return;
  g_autofree char *escaped = g_strndup(first + 1, last - first - 1), *file = g_strcompress(escaped);
  line->place = (Place){g_intern_string(file), strtoul(line->text + 1, NULL, 10) - 1, 0};
  line->in_own_header = g_str_has_prefix(file, own_headers);
  line->in_system_header = strchr(last, '3');
}

GArray *preprocessed_lines(char *text, const char *own_headers) {
  GArray *lines = g_array_new(false, false, sizeof(Line));
  for (Line line = {0}; (line.text = strsep(&text, "\n"));) {
    line.place.line++;
    if (g_str_has_prefix(line.text, "# "))
      take_line_marker(&line, own_headers);
    else
      g_array_append_val(lines, line);
  }
  return lines;
}
