#include "tools/fix/source/layout.h"
#include "tools/fix/source/lines.h"
#include <string.h>

static char *with_separator(const char *code, const char *separator) {
  g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
  return g_strjoinv(separator, lines);
}

static char *line_break(const char *text, size_t at, const char *indentation) {
  return g_strconcat(newline_at(text, at), indentation, NULL);
}

/* One level of indentation, as the function's first statement shows it. */
static char *indentation_step(const Node *node) {
  const Node *body = function_body(node);
  const char *text = node->source->text, *outer = indentation_at(text, body->end - 1);
  char *inner = indentation_at(text, skip_space(text, body->begin + 1));
  return g_str_has_prefix(inner, outer) && inner[strlen(outer)] ? inner + strlen(outer) : "    ";
}

/* The braces of functions count only if there are no others, since many styles treat them apart. */
static bool has_braces_on_own_lines(const char *text) {
  unsigned alone = count_matches("^[ \\t]+\\{\\s*$", text),
           trailing = count_matches("^[ \\t]+.*(\\)|else|do)[ \\t]*\\{", text);
  if (alone || trailing) return alone > trailing;
  return count_matches("^\\{", text) > count_matches("\\)[ \\t]*\\{", text);
}

/* A body without braces gets lines of its own if its branch or loop has them. */
static bool can_take_lines(const Node *body) {
  const char *text = body->source->text;
  size_t head = line_start(text, body->parent->begin);
  head += strspn(text + head, " \t}");
  return (head == body->parent->begin || g_str_has_prefix(text + head, "else")) &&
         ends_line(text, statement_end(body));
}

static char *indentation_of(const Node *statement) {
  const char *text = statement->source->text;
  /* A #pragma is often not indented with its loop. */
  if (node_is(statement, "AttributedStmt")) statement = node_child(statement, -1);
  char *indentation = indentation_at(text, statement->begin);
  if (starts_line(text, statement->begin)) return indentation;
  bool is_body = !node_is(statement->parent, "CompoundStmt");
  return is_body ? g_strconcat(indentation, indentation_step(statement), NULL) : indentation;
}

char *separator_at(const Node *statement) {
  const char *text = statement->source->text;
  bool has_lines = node_is(statement->parent, "CompoundStmt") ? starts_line(text, statement->begin)
                                                              : can_take_lines(statement);
  return has_lines ? line_break(text, statement->begin, indentation_of(statement)) : " ";
}

/* Where the head of the branch or loop ends, such as `if (x)` or `else`. */
static size_t head_end(const Node *body) {
  const char *text = body->source->text;
  size_t end = body->parent->begin;
  for (size_t at = end; (at = skip_space(text, at)) < body->begin && text[at] != '#';)
    end = at = text[at] == '(' ? skip_brackets(text, at, NULL) : at + 1;
  return end;
}

/* `code` replaces the body, and `after` goes below the comment that may follow it. */
static const Source *add_braces(const Node *body, const char *code, const char *after) {
  const char *text = body->source->text;
  size_t head = head_end(body), end = statement_end(body);
  if (!can_take_lines(body))
    return source_replace(body->source, body->begin, end,
                          g_strconcat("{ ", code, after, " }", NULL));
  char *outer = line_break(text, head, indentation_at(text, body->parent->begin));
  const Source *source = source_replace(body->source, line_end(text, end), line_end(text, end),
                                        g_strconcat(after, outer, "}", NULL));
  source = source_replace(source, body->begin, end, code);
  if (!starts_line(text, body->begin))
    source = source_replace(source, head, body->begin, separator_at(body));
  if (!has_braces_on_own_lines(text)) return source_replace(source, head, head, " {");
  if (starts_line(text, body->begin)) head = line_end(text, head);
  return source_replace(source, head, head, g_strconcat(outer, "{", NULL));
}

static char *statement_text(const Node *statement) {
  return g_strndup(statement->source->text + statement->begin,
                   statement_end(statement) - statement->begin);
}

const Source *replace_statement(const Node *statement, const char *code, bool is_indented) {
  if (!is_indented) code = with_separator(code, separator_at(statement));
  if (!node_is(statement->parent, "CompoundStmt")) return add_braces(statement, code, "");
  return source_replace(statement->source, statement->begin, statement_end(statement), code);
}

/* A statement that is added after an #if's last one must not depend on that #if. */
static size_t past_conditionals(const char *text, size_t at) {
  g_autoptr(GRegex) endif =
      g_regex_new("#[ \\t]*endif\\b", G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  for (size_t next; next = skip_space(text, at), g_regex_match(endif, text + next, 0, NULL);)
    at = line_end(text, next);
  return at;
}

/* The code goes directly after what precedes the gap, so that comments stay with what follows. */
static const Source *insert_in_gap(const Node *block, int index, const char *code) {
  const Node *before = index ? node_child(block, index - 1) : NULL,
             *after = node_child(block, index);
  const char *text = block->source->text;
  size_t at = past_conditionals(text, before ? statement_end(before) : block->begin + 1);
  const Node *model = after ? after : before;
  const char *separator = " ";
  if (model && ends_line(text, at)) {
    separator = line_break(text, at, indentation_of(model));
    at = line_end(text, at);
  }
  return source_replace(block->source, at, at,
                        g_strconcat(separator, with_separator(code, separator), NULL));
}

const Source *insert_before(const Node *statement, const char *code) {
  if (node_is(statement->parent, "CompoundStmt"))
    return insert_in_gap(statement->parent, node_index(statement), code);
  char *lines = with_separator(g_strconcat(code, "\n", NULL), separator_at(statement));
  return add_braces(statement, g_strconcat(lines, statement_text(statement), NULL), "");
}

const Source *insert_after(const Node *statement, const char *code) {
  if (node_is(statement->parent, "CompoundStmt"))
    return insert_in_gap(statement->parent, node_index(statement) + 1, code);
  return add_braces(statement, statement_text(statement),
                    with_separator(g_strconcat("\n", code, NULL), separator_at(statement)));
}

const Source *insert_first(const Node *body, const char *code) {
  bool has_braces = node_is(body, "CompoundStmt") && !body->is_macro;
  return has_braces ? insert_in_gap(body, 0, code) : insert_before(body, code);
}

const Source *insert_last(const Node *body, const char *code) {
  bool has_braces = node_is(body, "CompoundStmt") && !body->is_macro;
  return has_braces ? insert_in_gap(body, (int)body->children->len, code)
                    : insert_after(body, code);
}

char *guarded_lines(const Node *beside, const char *condition, const char *lines) {
  const char *separator = separator_at(beside);
  g_autoptr(GRegex) start = g_regex_new("(?<=[\\r\\n])(?=[^\\r\\n])", G_REGEX_RAW, 0, NULL);
  return g_strconcat(
      "if (", condition, ")", has_braces_on_own_lines(beside->source->text) ? separator : " ", "{",
      g_regex_replace_literal(start, lines, -1, 0, indentation_step(beside), 0, NULL), separator,
      "}", NULL);
}

char *negation_of(const Node *condition) {
  static const char *const opposites[][2] = {{"<", ">="},  {">=", "<"},  {">", "<="}, {"<=", ">"},
                                             {"==", "!="}, {"!=", "=="}, {"||", "&&"}};
  const Node *test = node_bare(condition), *left = node_child(test, 0),
             *right = node_child(test, 1);
  const char *type = node_is(test, "BinaryOperator") && !test->is_macro ? node_type(left) : NULL;
  /* A NaN is neither less than a number nor otherwise. */
  if (type && !count_matches("float|double", type))
    for (size_t i = 0; i < G_N_ELEMENTS(opposites); i++) {
      if (strcmp(node_operator(test), opposites[i][0]) != 0) continue;
      char *(*text_of)(const Node *) = *opposites[i][0] == '|' ? negation_of : node_text;
      return g_strjoin(" ", text_of(left), opposites[i][1], text_of(right), NULL);
    }
  return g_strdup_printf("!(%s)", node_text(condition));
}
