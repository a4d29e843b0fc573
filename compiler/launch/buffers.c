#include "compiler/launch/buffers.h"
#include "base/text.h"
#include "compiler/ir/ir.h"
#include <stdlib.h>

/* ---- Positions ---- */

void move_to(GString *code, const LaunchLine *line, const char *at) {
  g_autofree char *escaped = g_strescape(line->text, NULL);
  g_string_append_printf(code, "\n#line %u \"" LAUNCH_FILE "=%s\"\n%*s", line->number, escaped,
                         (int)(at - line->text), "");
}

void add_span(GString *code, const LaunchLine *line, Span span) {
  move_to(code, line, span.start);
  g_string_append_len(code, span.start, span.end - span.start);
}

void add_at(GString *code, const LaunchLine *line, const char *at, const char *text) {
  move_to(code, line, at);
  g_string_append(code, text);
}

/* ---- Buffers ---- */

void add_expression(Generator *generator, GString *code, Span span) {
  BufferText text;
  Token brace = find_outer(span, "{");
  if (parse_buffer(span, &text)) {
    const Buffer *buffer = add_buffer(generator, text, NULL);
    add_at(code, generator->line, span.start, buffer->variable);
    g_string_append(code, ".__address");
  } else if (brace.length) {
    Span list = inside(brace, span.end);
    g_autoptr(GArray) items = span_split(list, ",");
    add_span(code, generator->line, (Span){span.start, list.start});
    EACH_SPAN(item, items) {
      add_expression(generator, code, *item);
      if (item->end < list.end) g_string_append_c(code, ',');
    }
    add_span(code, generator->line, (Span){list.end, span.end});
  } else {
    add_span(code, generator->line, span);
  }
}

/* Returns the name of the array that holds the list. */
static char *add_list(Generator *generator, const char *type, Span list) {
  char *name = g_strdup_printf("__cuemu_list%u", generator->lists++);
  g_autoptr(GString) items = g_string_new("");
  add_expression(generator, items, list);
  g_string_append_printf(generator->code, "%s %s[] =%s;", type, name, items->str);
  return name;
}

static bool is_named_fill(const LaunchLine *line, Span fill) {
  static const struct {
    const char *name;
    unsigned fewest, most;
  } fills[] = {{"zero", 0, 0}, {"uninit", 0, 0}, {"ramp", 0, 2}, {"random", 2, 3}};
  Token name = token_at(fill.start), next = after(name);
  bool has_more = next.start < fill.end;
  for (size_t i = 0; i < G_N_ELEMENTS(fills); i++) {
    if (!is(name, fills[i].name) || (has_more && !is(next, "("))) continue;
    g_autoptr(GArray) given = span_split(has_more ? inside(next, fill.end) : (Span){0}, ",");
    if (given->len < fills[i].fewest || given->len > fills[i].most)
      LAUNCH_FAIL(line, fill.start, "wrong arguments for '%s'; " FILLS, fills[i].name);
    return true;
  }
  return false;
}

char *fill_expression(Generator *generator, const char *type, Span fill) {
  if (!fill.start) return g_strdup(OURS "__distinct()");
  if (is_empty(fill)) LAUNCH_FAIL(generator->line, fill.end, "the fill is missing here");
  const char *text = span_text(fill);
  if (text_matches(text, "^\\{ ?\\}$")) return g_strdup(OURS "__zero()");
  if (*text == '{') return g_strdup_printf(OURS "__list(%s)", add_list(generator, type, fill));
  GString *code = g_string_new(OURS);
  if (is_named_fill(generator->line, fill)) {
    Token name = token_at(fill.start);
    g_string_append_printf(code, "__%s", span_text(span_of(name)));
    add_span(code, generator->line, (Span){end_of(name), fill.end});
    if (!strchr(text, '(')) g_string_append(code, "()");
  } else {
    add_at(code, generator->line, fill.start, "__constant<");
    g_string_append_printf(code, "%s>(", type);
    add_expression(generator, code, fill);
    g_string_append_c(code, ')');
  }
  return g_string_free(code, false);
}

/* A list may give the length, as in C. */
static void add_length(Generator *generator, GString *code, BufferText text) {
  Span first = g_array_index(text.extents, Span, 0);
  if (is_empty(first) && text.extents->len == 1 && *span_text(text.fill) == '{') {
    return;
  }
  g_string_append(code, "1LL");
  EACH_SPAN(extent, text.extents) {
    if (is_empty(*extent)) LAUNCH_FAIL(generator->line, extent->end, "the length is missing here");
    g_string_append(code, " * (");
    add_span(code, generator->line, *extent);
    g_string_append_c(code, ')');
  }
  g_string_append_c(code, ',');
}

Buffer *find_named(const Generator *generator, const char *name) {
  EACH_ITEM(Buffer *, buffer, generator->buffers) {
    if (buffer->text.name.start && buffer->label == name) return buffer;
  }
  return NULL;
}

bool is_label(const Generator *generator, const char *label) {
  EACH_ITEM(const Buffer *, buffer, generator->buffers) {
    if (strcmp(buffer->label, label) == 0) return true;
  }
  return false;
}

/* A buffer without a name is printed under its parameter's, with a number if that is taken. */
static const char *unused_label(const Generator *generator, const char *parameter) {
  const char *stem = parameter && *parameter ? parameter : "buffer", *label = stem;
  for (unsigned number = 2; is_label(generator, label); number++)
    label = g_strdup_printf("%s.%u", stem, number);
  return label;
}

Buffer *add_buffer(Generator *generator, BufferText text, const char *label) {
  static unsigned count;
  const LaunchLine *line = generator->line;
  const char *name = span_text(text.name);
  GString *code = generator->code;
  if (find_named(generator, name))
    LAUNCH_FAIL(line, text.name.start,
                "there is a buffer '%s' already; to pass it again, write only its name", name);
  label = *name ? name : unused_label(generator, label);
  Buffer buffer = {line, text, label, g_strdup_printf("__cuemu_buffer%u", ++count), false};
  g_autofree char *type = g_strdup_printf("__cuemu_type%u", count);
  g_string_append_printf(code, "using %s = " OURS "_Plain<", type);
  add_span(code, line, text.type);
  g_string_append(code, ">;");
  g_autofree char *fill = fill_expression(generator, type, text.fill);
  g_string_append_printf(code, OURS "_Buffer<%s>", type);
  add_at(code, line, text.whole.start, buffer.variable);
  g_string_append_printf(code, "(\"%s\", ", label);
  add_length(generator, code, text);
  g_string_append_printf(code, "%s);", fill);
  if (*name) {
    g_string_append(code, "auto *");
    add_span(code, line, text.name);
    g_string_append_printf(code, " = %s.__address;", buffer.variable);
  }
  g_ptr_array_add(generator->buffers, g_memdup2(&buffer, sizeof buffer));
  return generator->buffers->pdata[generator->buffers->len - 1];
}
