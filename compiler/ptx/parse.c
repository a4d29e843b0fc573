#include "compiler/ptx/parse.h"
#include <errno.h>
#include <string.h>

enum { MOST_REGISTERS = 4096, DEEPEST_NESTING = 32, QUOTED_LENGTH = 24 };

/* After an error, `at` is set to the end of the source, so that every loop in the parser ends. */
typedef struct {
  const char *at;
  PtxText *text;
  unsigned depth;
  bool in_brackets; /* between the address and the coordinates of [a, {x, y}] */
} Parser;

static void *keep(Parser *parser, void *memory) {
  g_ptr_array_add(parser->text->storage, memory);
  return memory;
}

static void expected(Parser *parser, const char *what) {
  int length = (int)MIN(strcspn(parser->at, "\n"), QUOTED_LENGTH);
  if (!parser->text->error)
    parser->text->error = length
                              ? g_strdup_printf("expected %s at '%.*s'", what, length, parser->at)
                              : g_strdup_printf("expected %s at the end", what);
  parser->at += strlen(parser->at);
}

/* The next character that is neither space nor comment. */
static char peek(Parser *parser) {
  for (;;) {
    if (g_ascii_isspace(*parser->at)) {
      parser->at++;
    } else if (g_str_has_prefix(parser->at, "//")) {
      parser->at += strcspn(parser->at, "\n");
    } else if (g_str_has_prefix(parser->at, "/*")) {
      const char *end = strstr(parser->at + 2, "*/");
      if (end)
        parser->at = end + 2;
      else
        expected(parser, "the end of the comment");
    } else {
      return *parser->at;
    }
  }
}

static bool accept(Parser *parser, char wanted) {
  if (peek(parser) != wanted) return false;
  parser->at++;
  return true;
}

static void expect(Parser *parser, char wanted) {
  if (!accept(parser, wanted)) expected(parser, (char[]){'\'', wanted, '\'', '\0'});
}

/* A name or a mnemonic, with its dots. %= is left out, since each asm has labels of its own. */
static const char *parse_word(Parser *parser) {
  static const char unique[] = "${:uid}";
  GString *word = g_string_new(NULL);
  if (peek(parser) == '%' || *parser->at == '`') {
    g_string_append_c(word, '%');
    parser->at += strspn(parser->at, "%`");
  }
  for (const char *at; *(at = parser->at);) {
    if (g_str_has_prefix(at, unique)) {
      parser->at += strlen(unique);
      continue;
    }
    size_t length = g_str_has_prefix(at, "::") || g_str_has_prefix(at, "$$")
                        ? 2
                        : g_ascii_isalnum(*at) || *at == '_' || *at == '.';
    if (!length) break;
    g_string_append_len(word, at, (gssize)length);
    parser->at += length;
  }
  if (!word->len) expected(parser, "a name");
  return keep(parser, g_string_free(word, false));
}

static uint64_t parse_digits(Parser *parser, unsigned base) {
  char *end;
  errno = 0;
  uint64_t number = g_ascii_strtoull(parser->at, &end, base);
  if (!g_ascii_isxdigit(*parser->at) || end == parser->at || errno)
    expected(parser, "a number of at most 64 bits");
  else
    parser->at = end;
  return number;
}

static void parse_number(Parser *parser, PtxOperand *operand) {
  const char *start = parser->at;
  char prefix = *start == '0' ? g_ascii_tolower(start[1]) : '\0';
  char after_digits = g_ascii_tolower(start[strspn(start, "0123456789")]);
  operand->kind = prefix == 'f' ? PTX_SINGLE : prefix == 'd' ? PTX_DOUBLE : PTX_INTEGER;
  if (prefix && strchr("fdxb", prefix)) {
    parser->at += 2;
    operand->number = parse_digits(parser, prefix == 'b' ? 2 : 16);
  } else if (after_digits == '.' || after_digits == 'e') {
    char *end;
    double value = g_ascii_strtod(start, &end);
    parser->at = end;
    operand->kind = PTX_DOUBLE;
    memcpy(&operand->number, &value, sizeof value);
  } else {
    operand->number = parse_digits(parser, *start == '0' ? 8 : 10);
  }
  parser->at += *parser->at == 'U';
}

static void parse_argument(Parser *parser, PtxOperand *operand) {
  bool braced = *++parser->at == '{';
  parser->at += braced;
  operand->kind = PTX_ARGUMENT;
  operand->number = parse_digits(parser, 10);
  if (braced && accept(parser, ':')) parse_word(parser);
  if (braced) expect(parser, '}');
  if (*parser->at == '.') operand->selector = parse_word(parser) + 1;
}

/* Special registers have dots too, but never before b or h and a digit. */
static void parse_name(Parser *parser, PtxOperand *operand) {
  char *name = (char *)parse_word(parser), *dot = strrchr(name, '.');
  operand->name = name;
  if (!dot || dot == name || (dot[1] != 'b' && dot[1] != 'h') || !g_ascii_isdigit(dot[2])) return;
  *dot = '\0';
  operand->selector = dot + 1;
}

static PtxOperand *new_operand(Parser *parser, PtxOperandKind kind) {
  PtxOperand *operand = keep(parser, g_new0(PtxOperand, 1));
  operand->kind = kind;
  return operand;
}

static PtxOperand *parse_expression(Parser *parser, int precedence);

static PtxOperand *parse_scalar(Parser *parser) {
  PtxOperand *operand = new_operand(parser, PTX_NAME);
  char first = peek(parser);
  if (++parser->depth > DEEPEST_NESTING) {
    expected(parser, "a simpler operand");
  } else if (accept(parser, '(')) {
    operand = parse_expression(parser, 0);
    expect(parser, ')');
  } else if (first && strchr("-+!~", first)) {
    parser->at++;
    operand = parse_scalar(parser);
    uint64_t number = operand->number;
    if (operand->kind == PTX_INTEGER)
      operand->number = first == '-'   ? -number
                        : first == '~' ? ~number
                        : first == '!' ? !number
                                       : number;
    else if (first == '~')
      expected(parser, "a number after '~'");
    else
      operand->negated ^= first != '+';
  } else if (g_ascii_isdigit(first)) {
    parse_number(parser, operand);
  } else if (first == '$' && parser->at[1] != '$') {
    parse_argument(parser, operand);
  } else {
    parse_name(parser, operand);
  }
  parser->depth--;
  return operand;
}

static uint64_t fold(char sign, uint64_t left, uint64_t right) {
  switch (sign) {
  case '|': return left | right;
  case '^': return left ^ right;
  case '&': return left & right;
  case '<': return right < 64 ? left << right : 0;
  case '>': return right < 64 ? left >> right : 0;
  case '+': return left + right;
  case '-': return left - right;
  default: return left * right;
  }
}

/* A scalar, or arithmetic on integer literals. It stops before an operator that it cannot fold. */
static PtxOperand *parse_expression(Parser *parser, int precedence) {
  static const struct {
    const char *sign;
    int precedence;
  } operators[] = {{"|", 1},  {"^", 2}, {"&", 3}, {"<<", 4},
                   {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}};
  PtxOperand *left = parse_scalar(parser);
  while (left->kind == PTX_INTEGER && peek(parser)) {
    size_t i = 0;
    while (i < G_N_ELEMENTS(operators) && !g_str_has_prefix(parser->at, operators[i].sign)) i++;
    if (i == G_N_ELEMENTS(operators) || operators[i].precedence <= precedence) break;
    const char *before = parser->at;
    parser->at += strlen(operators[i].sign);
    const PtxOperand *right = parse_expression(parser, operators[i].precedence);
    if (right->kind != PTX_INTEGER) {
      if (!parser->text->error) parser->at = before;
      break;
    }
    left->number = fold(*operators[i].sign, left->number, right->number);
  }
  return left;
}

static PtxOperand **finish_list(Parser *parser, GPtrArray *list, unsigned *count) {
  *count = list->len;
  return keep(parser, g_ptr_array_free(list, false));
}

static PtxOperand *parse_operand(Parser *parser) {
  GPtrArray *parts = g_ptr_array_new();
  PtxOperand *operand = new_operand(parser, PTX_PAIR);
  bool closes = parser->in_brackets;
  parser->in_brackets = false;
  if (accept(parser, '{')) {
    operand->kind = PTX_VECTOR;
    do g_ptr_array_add(parts, parse_expression(parser, 0));
    while (accept(parser, ','));
    expect(parser, '}');
  } else if (!closes && accept(parser, '[')) {
    operand->kind = PTX_ADDRESS;
    do g_ptr_array_add(parts, parse_expression(parser, 0));
    while (peek(parser) == '+' || peek(parser) == '-');
    parser->in_brackets = peek(parser) == ',';
    if (!parser->in_brackets) expect(parser, ']');
  } else {
    g_ptr_array_add(parts, parse_expression(parser, 0));
    if (accept(parser, '|')) g_ptr_array_add(parts, parse_scalar(parser));
  }
  if (closes) expect(parser, ']');
  operand->parts = finish_list(parser, parts, &operand->part_count);
  return operand->kind == PTX_PAIR && operand->part_count == 1 ? operand->parts[0] : operand;
}

static void add(Parser *parser, PtxStatement statement) {
  g_array_append_val(parser->text->statements, statement);
}

/* `.reg .b32 a, r<4>;` gives a, and r0 to r3. */
static void parse_registers(Parser *parser, const char *directive) {
  const char *type = directive + strlen(".reg");
  if (!*type) type = peek(parser) == '.' ? parse_word(parser) : "";
  if (*type++ != '.') expected(parser, "a type");
  while (!parser->text->error) {
    PtxStatement statement = {.kind = PTX_REGISTER, .name = parse_word(parser), .type = type};
    if (accept(parser, '<')) {
      const char *stem = statement.name;
      uint64_t count = parse_digits(parser, 10);
      if (count > MOST_REGISTERS) expected(parser, "fewer registers");
      expect(parser, '>');
      for (unsigned i = 0; i < count && !parser->text->error; i++) {
        statement.name = keep(parser, g_strdup_printf("%s%u", stem, i));
        add(parser, statement);
      }
    } else {
      add(parser, statement);
    }
    if (!accept(parser, ',')) break;
  }
  expect(parser, ';');
}

static void parse_directive(Parser *parser) {
  const char *start = parser->at, *directive = parse_word(parser);
  if (strcmp(directive, ".reg") == 0 || g_str_has_prefix(directive, ".reg.")) {
    parse_registers(parser, directive);
  } else if (strcmp(directive, ".pragma") == 0) {
    parser->at += strcspn(parser->at, ";");
    expect(parser, ';');
  } else {
    parser->at = start;
    expected(parser, "an instruction or .reg");
  }
}

static void parse_instruction(Parser *parser) {
  PtxStatement statement = {.kind = PTX_INSTRUCTION};
  if (accept(parser, '@')) statement.guard = parse_scalar(parser);
  statement.name = parse_word(parser);
  if (!statement.guard && accept(parser, ':')) {
    statement.kind = PTX_LABEL;
    add(parser, statement);
    return;
  }
  while (peek(parser) == '.')
    statement.name = keep(parser, g_strconcat(statement.name, parse_word(parser), NULL));
  GPtrArray *operands = g_ptr_array_new();
  if (peek(parser) != ';') {
    do g_ptr_array_add(operands, parse_operand(parser));
    while (accept(parser, ','));
  }
  statement.operands = finish_list(parser, operands, &statement.operand_count);
  expect(parser, ';');
  if (parser->text->error)
    parser->text->error =
        g_strdup_printf("%s, in '%s'", (char *)keep(parser, parser->text->error), statement.name);
  add(parser, statement);
}

PtxText *ptx_parse(const char *source) {
  PtxText *text = g_new0(PtxText, 1);
  text->statements = g_array_new(false, false, sizeof(PtxStatement));
  text->storage = g_ptr_array_new_with_free_func(g_free);
  Parser parser = {source, text, 0, false};
  while (peek(&parser)) {
    if (accept(&parser, '{'))
      add(&parser, (PtxStatement){.kind = PTX_OPEN});
    else if (accept(&parser, '}'))
      add(&parser, (PtxStatement){.kind = PTX_CLOSE});
    else if (peek(&parser) == '.')
      parse_directive(&parser);
    else if (!accept(&parser, ';'))
      parse_instruction(&parser);
  }
  return text;
}

void ptx_text_free(PtxText *text) {
  g_array_unref(text->statements);
  g_ptr_array_unref(text->storage);
  g_free(text->error);
  g_free(text);
}
