#include "compiler/launch/generate.h"
#include "base/text.h"
#include "compiler/ir/ir.h"
#include <stdlib.h>

#define OURS "::__cuemu_launch::"

typedef struct {
  const LaunchLine *line;
  BufferText text;
  const char *label;
  char *variable;
  bool was_passed;
} Buffer;

typedef struct {
  GString *code;
  const LaunchLine *line;
  GPtrArray *buffers, *defaults;
  unsigned lists;
} Generator;

/* ---- Positions ---- */

/* Makes clang count what follows as standing at `at` in the launch line. */
static void move_to(GString *code, const LaunchLine *line, const char *at) {
  g_autofree char *escaped = g_strescape(line->text, NULL);
  g_string_append_printf(code, "\n#line %u \"" LAUNCH_FILE "=%s\"\n%*s", line->number, escaped,
                         (int)(at - line->text), "");
}

static void add_span(GString *code, const LaunchLine *line, Span span) {
  move_to(code, line, span.start);
  g_string_append_len(code, span.start, span.end - span.start);
}

static void add_at(GString *code, const LaunchLine *line, const char *at, const char *text) {
  move_to(code, line, at);
  g_string_append(code, text);
}

/* ---- Buffers ---- */

static Buffer *add_buffer(Generator *generator, BufferText text, const char *label);

/* Buffers in braces are made first, as in Matrix{4, 4, float[16]}. */
static void add_expression(Generator *generator, GString *code, Span span) {
  BufferText text;
  Token brace = find_outer(span, "{");
  if (parse_buffer(span, &text)) {
    const Buffer *buffer = add_buffer(generator, text, NULL);
    add_at(code, generator->line, span.start, buffer->variable);
    g_string_append(code, ".device");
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

/* Returns the expression for a fill of elements of `type`. */
static char *fill_expression(Generator *generator, const char *type, Span fill) {
  if (!fill.start) return g_strdup(OURS "distinct()");
  if (is_empty(fill)) LAUNCH_FAIL(generator->line, fill.end, "the fill is missing here");
  const char *text = span_text(fill);
  if (text_matches(text, "^\\{ ?\\}$")) return g_strdup(OURS "zero()");
  if (*text == '{') return g_strdup_printf(OURS "list(%s)", add_list(generator, type, fill));
  GString *code = g_string_new("");
  bool is_named = text_matches(text, "^(distinct|zero|uninit|ramp|random)( ?\\(|$)");
  g_string_append_printf(code, OURS "%s", is_named ? "" : "constant<");
  if (!is_named) g_string_append_printf(code, "%s>(", type);
  add_expression(generator, code, fill);
  g_string_append(code, !is_named ? ")" : strchr(text, '(') ? "" : "()");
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

static Buffer *find_named(const Generator *generator, const char *name) {
  EACH_ITEM(Buffer *, buffer, generator->buffers) {
    if (buffer->text.name.start && buffer->label == name) return buffer;
  }
  return NULL;
}

static bool is_label(const Generator *generator, const char *label) {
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

static Buffer *add_buffer(Generator *generator, BufferText text, const char *label) {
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
  g_string_append_printf(code, "using %s = " OURS "Plain<", type);
  add_span(code, line, text.type);
  g_string_append(code, ">;");
  g_autofree char *fill = fill_expression(generator, type, text.fill);
  g_string_append_printf(code, OURS "Buffer<%s>", type);
  add_at(code, line, text.whole.start, buffer.variable);
  g_string_append_printf(code, "(\"%s\", ", label);
  add_length(generator, code, text);
  g_string_append_printf(code, "%s);", fill);
  if (*name) {
    g_string_append(code, "auto *");
    add_span(code, line, text.name);
    g_string_append_printf(code, " = %s.device;", buffer.variable);
  }
  g_ptr_array_add(generator->buffers, g_memdup2(&buffer, sizeof buffer));
  return generator->buffers->pdata[generator->buffers->len - 1];
}

/* ---- Launches ---- */

static bool takes(const KernelText *kernel, unsigned count) {
  const GPtrArray *parameters = kernel->parameters;
  return count == parameters->len ||
         (count < parameters->len && ((Declarator *)parameters->pdata[count])->has_default);
}

const KernelText *kernel_of(const Statement *launch, const Outline *outline) {
  g_autoptr(GPtrArray) named = outline_kernels_named(outline, span_text(launch->name));
  const KernelText *found = NULL;
  EACH_ITEM(const KernelText *, kernel, named) {
    if (!takes(kernel, launch->arguments->len)) continue;
    if (found) return NULL;
    found = kernel;
  }
  return found;
}

static void add_argument(Generator *generator, GString *code, Span span, const KernelText *kernel,
                         const Declarator *parameter) {
  BufferText text;
  Buffer *buffer = parse_buffer(span, &text)
                       ? add_buffer(generator, text, parameter ? parameter->name : NULL)
                       : find_named(generator, span_text(span));
  if (!buffer) return add_expression(generator, code, span);
  add_at(code, generator->line, span.start, buffer->variable);
  g_string_append(code, ".device");
  if (parameter && *parameter->rows && buffer->text.extents->len > 1) {
    g_string_truncate(code, code->len - strlen("device"));
    g_string_append_printf(code, "rows<%s", span_text(buffer->text.type));
    for (guint i = 1; i < buffer->text.extents->len; i++)
      g_string_append_printf(code, "[%s]", span_text(g_array_index(buffer->text.extents, Span, i)));
    g_string_append(code, ">()");
  }
  DefaultBuffer passed = {buffer->line, buffer->text, kernel, parameter};
  if (parameter && !buffer->text.fill.start && !buffer->was_passed)
    g_ptr_array_add(generator->defaults, g_memdup2(&passed, sizeof passed));
  buffer->was_passed = true;
}

static void add_shape(GString *code, const Statement *launch) {
  EACH_SPAN(each, launch->shape) {
    if (each != (Span *)launch->shape->data) g_string_append_c(code, ',');
    add_span(code, launch->line, *each);
  }
}

/* A program would opt in to more than 48 KB, and would launch a kernel that synchronises its grid
 * cooperatively. Both need the kernel's address, which overloads and deduced templates lack. */
static bool has_address(const Statement *launch, const Outline *outline) {
  g_autoptr(GPtrArray) named = outline_kernels_named(outline, span_text(launch->name));
  if (named->len != 1) return false;
  const GPtrArray *parameters = ((KernelText *)named->pdata[0])->template_parameters;
  Token angle = find_outer(launch->name, "<");
  g_autoptr(GArray) given =
      span_split(angle.length ? inside(angle, launch->name.end) : (Span){0}, ",");
  return given->len >= parameters->len ||
         (angle.length && ((Declarator *)parameters->pdata[given->len])->has_default);
}

static bool synchronises_grid(const KernelText *kernel) {
  return text_matches(kernel->body, "\\bthis_grid\\b") &&
         text_matches(kernel->body, "\\bsync ?\\(");
}

static void add_opt_in(GString *code, const Statement *launch) {
  add_at(code, launch->line, launch->name.start, OURS "allow_shared(");
  add_span(code, launch->line, launch->name);
  g_string_append_c(code, ',');
  add_span(code, launch->line, g_array_index(launch->shape, Span, 2));
  g_string_append(code, ");");
}

static void add_launch(Generator *generator, const Statement *launch, const Outline *outline) {
  const KernelText *kernel = kernel_of(launch, outline);
  const LaunchLine *line = launch->line;
  GString *code = generator->code;
  g_autoptr(GString) arguments = g_string_new("");
  for (guint i = 0; i < launch->arguments->len; i++) {
    if (i) g_string_append_c(arguments, ',');
    add_argument(generator, arguments, g_array_index(launch->arguments, Span, i), kernel,
                 kernel ? kernel->parameters->pdata[i] : NULL);
  }
  bool is_known = kernel && has_address(launch, outline);
  bool is_cooperative = is_known && synchronises_grid(kernel);
  if (is_known && launch->shape->len > 2) add_opt_in(code, launch);
  if (is_cooperative) g_string_append(code, OURS "cooperative(");
  add_span(code, line, launch->name);
  add_at(code, line, launch->name.end, is_cooperative ? "," : "<<<");
  add_shape(code, launch);
  g_string_append(code, is_cooperative ? ")" : ">>>");
  add_at(code, line, launch->name.start, is_cooperative ? ".launch(" : "(");
  g_string_append_printf(code, "%s); if (", arguments->str);
  add_at(code, line, launch->name.start, OURS "failed()) return 1;");
}

static void add_variable_fill(Generator *generator, const Statement *statement) {
  GString *code = generator->code;
  g_autofree char *type = g_strdup_printf("__cuemu_element%zu", code->len);
  g_string_append_printf(code, "using %s = " OURS "Element<decltype(", type);
  add_span(code, statement->line, statement->name);
  g_string_append(code, ")>;");
  g_autofree char *fill = fill_expression(generator, type, statement->fill);
  add_at(code, statement->line, statement->name.start, OURS "fill_variable(");
  g_string_append_printf(code, "\"%s\", %s, %s);", span_text(statement->name),
                         span_text(statement->name), fill);
}

/* ---- Results ---- */

static void check_printed(const Generator *generator, const char *name) {
  if (is_label(generator, name)) return;
  g_autoptr(GString) labels = g_string_new("");
  EACH_ITEM(const Buffer *, buffer, generator->buffers) {
    g_string_append_printf(labels, "%s'%s'", buffer_at ? ", " : "", buffer->label);
  }
  fail("--print names '%s', which is no buffer; the launches have %s", name,
       labels->len ? labels->str : "none");
}

/* Every buffer is copied back, since that is when an uninitialised value in it is reported. */
static void add_results(Generator *generator, const GPtrArray *printed) {
  EACH_ITEM(const char *, name, printed) {
    if (name) check_printed(generator, name);
  }
  EACH_ITEM(const Buffer *, buffer, generator->buffers) {
    const char *showing = "CUEMU_SHOW_NOTHING";
    if (g_ptr_array_find((GPtrArray *)printed, NULL, NULL)) showing = "CUEMU_SHOW_IF_CHANGED";
    EACH_ITEM(const char *, name, printed) {
      if (g_strcmp0(name, buffer->label) == 0) showing = "CUEMU_SHOW_WHOLE";
    }
    add_at(generator->code, buffer->line, buffer->text.whole.start, OURS "collect(");
    g_string_append_printf(generator->code, "%s, %s);", buffer->variable, showing);
  }
}

/* The empty namespace takes the error if the file has left a declaration open. */
Generated generate_launches(const GPtrArray *statements, const GPtrArray *printed,
                            const Outline *outline) {
  Generator generator = {g_string_new("\n\n#pragma clang diagnostic ignored \"-Wc++11-narrowing\"\n"
                                      "#pragma clang diagnostic ignored \"-Wunused-variable\"\n"
                                      "#line 1 \"" LAUNCH_FILE "=\"\nnamespace __cuemu_launch {}\n"
                                      "#include <cuemu/launch_narrow.h>\n"
                                      "extern \"C\" signed " LAUNCH_ENTRY "() {"),
                         NULL, g_ptr_array_new(), g_ptr_array_new(), 0};
  EACH_ITEM(const Statement *, statement, statements) {
    generator.line = statement->line;
    move_to(generator.code, statement->line, statement->whole.start);
    if (statement->form == STATEMENT_LAUNCH) add_launch(&generator, statement, outline);
    if (statement->form == STATEMENT_BUFFER) add_buffer(&generator, statement->buffer, NULL);
    if (statement->form == STATEMENT_VARIABLE) add_variable_fill(&generator, statement);
  }
  add_results(&generator, printed);
  g_string_append(generator.code, "return 0; }\n");
  return (Generated){g_string_free(generator.code, false), generator.defaults};
}
