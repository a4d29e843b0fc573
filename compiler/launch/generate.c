#include "compiler/launch/generate.h"
#include "base/text.h"
#include "compiler/ir/ir.h"
#include "compiler/launch/buffers.h"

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

/* A buffer is flat, except for a parameter such as `float a[][8]`. */
static void add_as_rows(GString *code, BufferText text) {
  g_string_append_printf(code, ".__rows<%s", span_text(text.type));
  for (guint i = 1; i < text.extents->len; i++)
    g_string_append_printf(code, "[%s]", span_text(g_array_index(text.extents, Span, i)));
  g_string_append(code, ">()");
}

static void add_argument(Generator *generator, GString *code, Span span, const KernelText *kernel,
                         const Declarator *parameter) {
  BufferText text;
  Buffer *buffer = parse_buffer(span, &text)
                       ? add_buffer(generator, text, parameter ? parameter->name : NULL)
                       : find_named(generator, span_text(span));
  if (!buffer) return add_expression(generator, code, span);
  add_at(code, generator->line, span.start, buffer->variable);
  if (parameter && *parameter->rows && buffer->text.extents->len > 1)
    add_as_rows(code, buffer->text);
  else
    g_string_append(code, ".__address");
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
  add_at(code, launch->line, launch->name.start, OURS "__allow_shared(");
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
  if (is_cooperative) g_string_append(code, OURS "__cooperative(");
  add_span(code, line, launch->name);
  add_at(code, line, launch->name.end, is_cooperative ? "," : "<<<");
  add_shape(code, launch);
  g_string_append(code, is_cooperative ? ")" : ">>>");
  add_at(code, line, launch->name.start, is_cooperative ? ".__launch(" : "(");
  g_string_append_printf(code, "%s); if (", arguments->str);
  add_at(code, line, launch->name.start, OURS "__device_has_stopped()) return 1;");
}

static void add_variable_fill(Generator *generator, const Statement *statement) {
  GString *code = generator->code;
  g_autofree char *type = g_strdup_printf("__cuemu_element%zu", code->len);
  g_string_append_printf(code, "using %s = " OURS "_Element<decltype(", type);
  add_span(code, statement->line, statement->name);
  g_string_append(code, ")>;");
  g_autofree char *fill = fill_expression(generator, type, statement->fill);
  add_at(code, statement->line, statement->name.start, OURS "__fill_variable(");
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
    add_at(generator->code, buffer->line, buffer->text.whole.start, OURS "__collect(");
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
