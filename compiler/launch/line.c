#include "compiler/launch/line.h"
#include "base/text.h"
#include "compiler/compat/dialect.h"
#include "compiler/ir/ir.h"
#include <stdio.h>
#include <stdlib.h>

#define FORM "a launch reads kernel<<<blocks, threads>>>(int[64], 64)"

void launch_message(const LaunchLine *line, const char *at, const char *level, const char *format,
                    ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  int column = (int)(at - line->text);
  fprintf(stderr, LAUNCH_FILE ":%u:%d: %s: %s\n%5u | %s\n      | %*s^\n", line->number, column + 1,
          level, message, line->number, line->text, column, "");
}

/* The name is the last word, unless the type needs that word. */
static void split_type_and_name(BufferText *buffer, Token last) {
  const char *before = span_text((Span){buffer->type.start, last.start});
  if (!is_name(last) || text_matches(before, "^((const|volatile|struct|enum|union) ?)*$|::$") ||
      text_matches(span_text(span_of(last)), "^(char|short|int|long|unsigned|double|const)$"))
    return;
  buffer->name = span_of(last);
  buffer->type.end = last.start;
}

bool parse_buffer(Span span, BufferText *buffer) {
  Token token = find_outer(span, "["), last = {0};
  *buffer = (BufferText){.whole = span, .type = {span.start, token.start}};
  if (!token.length || !text_matches(span_text(buffer->type), "^(::)?[A-Za-z_]")) return false;
  EACH_OUTER_TOKEN(each, buffer->type) {
    if (!is_name(each) && !strchr(":<*", *each.start)) return false;
    last = each;
  }
  split_type_and_name(buffer, last);
  buffer->extents = g_array_new(false, false, sizeof(Span));
  for (; is(token, "[") && token.start < span.end; token = after(last_of_group(token, span.end))) {
    Span extent = inside(token, span.end);
    g_array_append_val(buffer->extents, extent);
  }
  if (token.start >= span.end) return true;
  buffer->fill = (Span){is(token, "=") ? after(token).start : token.start, span.end};
  return is(token, "=") || is(token, "{");
}

static void check_brackets(const LaunchLine *line) {
  static const char openers[] = "([{", closers[] = ")]}";
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  EACH_TOKEN(token, ((Span){line->text, line->text + strlen(line->text)})) {
    const char *closer = strchr(closers, *token.start);
    if (strchr(openers, *token.start)) g_ptr_array_add(open, token.start);
    if (!closer) continue;
    if (!open->len) LAUNCH_FAIL(line, token.start, "this '%c' closes nothing", *closer);
    if (*(char *)open->pdata[open->len - 1] != openers[closer - closers]) break;
    g_ptr_array_remove_index(open, open->len - 1);
  }
  const char *unclosed = open->len ? open->pdata[open->len - 1] : NULL;
  if (unclosed) LAUNCH_FAIL(line, unclosed, "this '%c' is not closed", *unclosed);
}

static GArray *split_list(const LaunchLine *line, Span span) {
  GArray *parts = span_split(span, ",");
  EACH_SPAN(each, parts) {
    if (is_empty(*each)) LAUNCH_FAIL(line, each->end, "an argument is missing here");
  }
  return parts;
}

static void parse_launch(Statement *statement, char *opening) {
  const LaunchLine *line = statement->line;
  char *end = statement->whole.end, *closing = g_strstr_len(opening, end - opening, ">>>");
  statement->name = (Span){statement->whole.start, opening};
  if (is_empty(statement->name)) LAUNCH_FAIL(line, opening, "the kernel's name is missing; " FORM);
  if (!closing) LAUNCH_FAIL(line, opening, "this '<<<' is not closed by '>>>'; " FORM);
  while (closing[3] == '>') closing++;
  statement->shape = split_list(line, (Span){opening + 3, closing});
  if (statement->shape->len < 2 || statement->shape->len > 4)
    LAUNCH_FAIL(line, opening + 3,
                "<<< >>> takes the blocks, the threads of each, and optionally the bytes of "
                "dynamic shared memory");
  Token parenthesis = token_at(closing + 3);
  if (!is(parenthesis, "("))
    LAUNCH_FAIL(line, parenthesis.start, "the arguments are missing here; " FORM);
  statement->arguments = split_list(line, inside(parenthesis, end));
  Token rest = after(last_of_group(parenthesis, end));
  if (rest.start < end) LAUNCH_FAIL(line, rest.start, "put ';' between two launches");
}

static Statement *parse_statement(const LaunchLine *line, Span span) {
  Statement *statement = g_new(Statement, 1);
  *statement = (Statement){.line = line, .form = STATEMENT_LAUNCH, .whole = span};
  char *opening = g_strstr_len(span.start, span.end - span.start, "<<<");
  Token equals = find_outer(span, "=");
  Span target = {span.start, equals.start};
  if (opening) {
    parse_launch(statement, opening);
  } else if (parse_buffer(span, &statement->buffer) && statement->buffer.name.start) {
    statement->form = STATEMENT_BUFFER;
  } else if (equals.length && text_matches(span_text(target), "^[\\w:]+$")) {
    statement->form = STATEMENT_VARIABLE;
    statement->name = target;
    statement->fill = (Span){after(equals).start, span.end};
  } else {
    LAUNCH_FAIL(line, span.start, "this is no launch; " FORM);
  }
  return statement;
}

/* Comments and line ends become spaces, so that each option is one line of text. */
static char *on_one_line(const char *given) {
  GString *text = g_string_new(given);
  dialect_rewrite(text);
  for (char *at = text->str; *at;) {
    Token token = token_at(at);
    memset(at, ' ', token.start - at);
    at = end_of(token);
  }
  return g_strstrip(g_string_free(text, false));
}

GPtrArray *parse_launch_lines(const GPtrArray *texts) {
  GPtrArray *statements = g_ptr_array_new();
  bool launches = false;
  EACH_ITEM(const char *, text, texts) {
    LaunchLine *line = g_new(LaunchLine, 1);
    *line = (LaunchLine){on_one_line(text), text_at + 1};
    check_brackets(line);
    g_autoptr(GArray) parts = span_split((Span){line->text, line->text + strlen(line->text)}, ";");
    EACH_SPAN(each, parts) {
      if (is_empty(*each)) continue;
      Statement *statement = parse_statement(line, *each);
      launches |= statement->form == STATEMENT_LAUNCH;
      g_ptr_array_add(statements, statement);
    }
  }
  if (!launches) fail("no --launch launches a kernel; " FORM);
  return statements;
}
