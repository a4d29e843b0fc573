/* A launch line made from a kernel's signature. Its sizes are guesses, which aim to keep a right
 * kernel within its buffers. */
#include "compiler/ir/ir.h"
#include "compiler/launch/advice.h"
#include <stdio.h>
#include <stdlib.h>

enum {
  WARP = 32,
  SQUARE_SIDE = 16,
  CUBE_SIDE = 8,
  MOST_THREADS = 1024,
  SHOWN_KERNELS = 8,
  DEEPEST = 8
};

#define INTEGER                                                                                    \
  "^(std::)?((unsigned|signed|char|short|int|long| )+|u?int\\d+_t|s?size_t|ptrdiff_t|"             \
  "u(char|short|int|long))$"
#define REAL "^(float|double|(__)?half|(__)?nv_bfloat16)$"
#define VECTOR "^(dim3|(u?(char|short|int|long|longlong)|float|double)[1-4])$"
#define PAIR "^((__)?half2|(__)?nv_bfloat162|cu(Float|Double)?Complex)$"
#define HANDLE "^(cuda(Texture|Surface)Object_t|CUtensorMap|cudaPitchedPtr|FILE)$"

typedef struct {
  const KernelText *kernel;
  const Outline *outline;
  unsigned dimensions, side, threads; /* of the block */
  unsigned number, length;            /* for an integer, and for a buffer */
  const char *refusal;
} Guess;

static unsigned number_in(const char *text, const char *pattern) {
  const char *digits = text_capture(text, pattern);
  return digits ? MIN(strtoul(digits, NULL, 10), G_MAXINT) : 0;
}

/* A kernel is usually written for the block that its bounds or its first shared array have. */
static void guess_block(Guess *guess) {
  const char *body = guess->kernel->body;
  guess->dimensions =
      text_matches(body, "threadIdx ?\\. ?z") ? 3 : 1 + text_matches(body, "threadIdx ?\\. ?y");
  unsigned bound =
      number_in(guess->kernel->head, "launch_bounds(?:__ ?|\", __cuemu_nth\\(0, ?)[( ]*(\\d+)");
  unsigned extent = number_in(body, "(?:__shared__|\\(shared\\))[^;\\[]*\\[[( ]*(\\d+)");
  unsigned usual = (unsigned[]){WARP, SQUARE_SIDE, CUBE_SIDE}[guess->dimensions - 1];
  unsigned most = (unsigned[]){MOST_THREADS, WARP, CUBE_SIDE}[guess->dimensions - 1];
  /* An array with a cell for each warp says only how many warps there may be. */
  if (guess->dimensions == 1 && extent < WARP && strstr(body, "__shfl")) extent *= WARP;
  guess->side = guess->dimensions == 1 && bound ? bound : extent && extent <= most ? extent : usual;
  for (;; guess->side /= 2) {
    guess->threads = 1;
    for (unsigned i = 0; i < guess->dimensions; i++) guess->threads *= guess->side;
    if (!bound || guess->threads <= bound) break;
  }
}

/* A lone integer that is never multiplied is a length. Any others may be the sides of matrices. */
static void guess_sizes(Guess *guess) {
  unsigned integers = 0;
  bool is_multiplied = false;
  EACH_ITEM(const Declarator *, each, guess->kernel->parameters) {
    if (each->stars || *each->extents || !text_matches(each->type, INTEGER)) continue;
    g_autofree char *product = g_strdup_printf("\\* ?%s\\b|\\b%s ?\\*", each->name, each->name);
    is_multiplied |= text_matches(guess->kernel->body, product);
    integers++;
  }
  bool is_length = guess->dimensions == 1 && integers == 1 && !is_multiplied;
  guess->number = is_length || guess->dimensions > 1 ? guess->side : MIN(guess->side, WARP);
  guess->length = is_length ? guess->threads : guess->number * guess->threads;
}

static const Declarator *template_parameter(const Guess *guess, const char *name) {
  EACH_ITEM(const Declarator *, each, guess->kernel->template_parameters) {
    if (each->name == name) return each;
  }
  return NULL;
}

/* Every template's type becomes int, with which the most code compiles. */
static Declarator resolved(const Guess *guess, Declarator declarator) {
  for (unsigned depth = 0; depth < DEEPEST; depth++) {
    if (template_parameter(guess, declarator.type)) declarator.type = "int";
    const NamedType *type = outline_type(guess->outline, declarator.type);
    if (type) declarator.type = type->name;
    if (!type || type->form != TYPE_ALIAS) break;
    declarator.type = type->meaning.type;
    declarator.stars += type->meaning.stars;
    declarator.is_function |= type->meaning.is_function;
  }
  return declarator;
}

static bool holds_pointer(const Guess *guess, const char *name, unsigned depth) {
  const NamedType *type = outline_type(guess->outline, name);
  if (!type || type->form != TYPE_STRUCT || depth > DEEPEST) return false;
  EACH_ITEM(const Declarator *, each, type->members) {
    Declarator member = resolved(guess, *each);
    if (member.stars || holds_pointer(guess, member.type, depth + 1)) return true;
  }
  return false;
}

static void add_buffer(Guess *guess, GString *line, Declarator declarator) {
  if (declarator.stars > 1)
    guess->refusal = "points to pointers; list them, as in float*[] = {float[32], float[32]}";
  else if (strcmp(declarator.type, "void") == 0)
    guess->refusal =
        "does not say what it points to; pass a buffer of the right type, such as float[32]";
  else if (holds_pointer(guess, declarator.type, 0))
    guess->refusal =
        "points to structs that hold pointers; list them, as in Row[] = {{4, float[4]}}";
  if (*declarator.rows)
    g_string_append_printf(line, "%s[%u]%s", declarator.type, MAX(guess->number, guess->side),
                           declarator.rows);
  else
    g_string_append_printf(line, "%s[%u]", declarator.type, guess->length);
  if (*declarator.name && is_updated_atomically(guess->kernel, declarator.name))
    g_string_append(line, " = zero");
}

static void add_value(Guess *guess, GString *line, Declarator declarator, unsigned depth);

static void add_struct(Guess *guess, GString *line, const NamedType *type, unsigned depth) {
  if (type->has_constructor || depth > DEEPEST) {
    guess->refusal = "has a constructor; call it in the launch line";
    return;
  }
  g_string_append_printf(line, "%s{", type->name);
  EACH_ITEM(const Declarator *, member, type->members) {
    if (member_at) g_string_append(line, ", ");
    if (*member->extents)
      g_string_append(line, "{}");
    else
      add_value(guess, line, *member, depth + 1);
  }
  g_string_append_c(line, '}');
}

static void add_vector(const Guess *guess, GString *line, const char *type) {
  g_string_append_printf(line, "%s{", type);
  for (int count = type[strlen(type) - 1] - '0'; count > 0; count--)
    g_string_append_printf(line, "%u%s", strstr(type, "char") ? 1 : guess->number,
                           count > 1 ? ", " : "}");
}

static bool is_called(const Guess *guess, const char *name) {
  g_autofree char *call = g_strdup_printf("\\b%s ?(\\(|\\.|->)", name);
  return *name && text_matches(guess->kernel->body, call);
}

static void add_value(Guess *guess, GString *line, Declarator given, unsigned depth) {
  Declarator declarator = resolved(guess, given);
  const char *type = declarator.type;
  const NamedType *named = outline_type(guess->outline, type);
  declarator.stars += *declarator.extents != '\0';
  if (declarator.is_function)
    guess->refusal = "points to a function, which a launch line cannot name";
  else if (text_matches(type, HANDLE))
    guess->refusal = "is a handle, which only host code can make";
  else if (template_parameter(guess, given.type) && is_called(guess, given.name))
    guess->refusal = "is an object of a type that the template leaves open; pass one, as in Add{}";
  else if (declarator.stars)
    add_buffer(guess, line, declarator);
  else if (text_matches(type, INTEGER))
    g_string_append_printf(line, "%u", text_matches(type, "char|int8") ? 1 : guess->number);
  else if (strcmp(type, "bool") == 0)
    g_string_append(line, "true");
  else if (text_matches(type, REAL))
    g_string_append(line, "0.5f");
  else if (text_matches(type, VECTOR))
    add_vector(guess, line, type);
  else if (text_matches(type, PAIR))
    g_string_append_printf(line, "%s{0.5f, 0.5f}", type);
  else if (named && named->form == TYPE_ENUM)
    g_string_append_printf(line, "%s{}", type);
  else if (named && named->form == TYPE_STRUCT)
    add_struct(guess, line, named, depth);
  else
    guess->refusal = "has a type that cuemu knows no value of; write one in the launch line";
}

static void add_template_arguments(Guess *guess, GString *line) {
  const GPtrArray *parameters = guess->kernel->template_parameters;
  if (!parameters->len) return;
  g_string_append_c(line, '<');
  EACH_ITEM(const Declarator *, each, parameters) {
    bool is_type = text_matches(each->type, "^(typename|class)\\b");
    const char *fallback = text_capture(each->text, "= ?(.*)");
    if (each_at) g_string_append(line, ", ");
    if (is_type)
      g_string_append(line, "int");
    else if (fallback && !text_matches(fallback, "\\b[A-Za-z_](?<!\\bt(?=rue)|\\bf(?=alse))"))
      g_string_append(line, fallback);
    else if (text_matches(resolved(guess, *each).type, INTEGER))
      g_string_append_printf(line, "%u", guess->side);
    else
      add_value(guess, line, *each, 0);
  }
  g_string_append_c(line, '>');
}

static void add_shape(const Guess *guess, GString *line) {
  g_string_append(line, guess->dimensions > 1 ? "<<<1, dim3(" : "<<<1, ");
  for (unsigned i = 0; i < guess->dimensions; i++)
    g_string_append_printf(line, "%s%u", i ? ", " : "", guess->side);
  if (guess->dimensions > 1) g_string_append_c(line, ')');
  g_autofree char *dynamic = g_strdup(text_capture(
      guess->kernel->body, "extern (?:__shared__|__attribute__\\(\\(shared\\)\\))([^;]*)"));
  if (dynamic) {
    Declarator array = resolved(guess, declarator_in((Span){dynamic, dynamic + strlen(dynamic)}));
    /* An array of bytes is cast to something wider. */
    g_string_append_printf(line, ", %u * sizeof(%s)", guess->threads,
                           text_matches(array.type, "char|int8|byte") ? "double" : array.type);
  }
  g_string_append(line, ">>>");
}

void suggest_launch(const KernelText *kernel, const Outline *outline, const char *command) {
  Guess guess = {.kernel = kernel, .outline = outline};
  g_autoptr(GString) line = g_string_new(kernel->name);
  guess_block(&guess);
  guess_sizes(&guess);
  fprintf(stderr, "%s:%u: note: %s\n", kernel->place.file, kernel->place.line,
          kernel_signature(kernel));
  add_template_arguments(&guess, line);
  if (guess.refusal) {
    fprintf(stderr, "  cuemu cannot choose this template's arguments; write them after its name\n");
    return;
  }
  add_shape(&guess, line);
  g_string_append_c(line, '(');
  EACH_ITEM(const Declarator *, each, kernel->parameters) {
    if (each_at) g_string_append(line, ", ");
    add_value(&guess, line, *each, 0);
    if (!guess.refusal) continue;
    fprintf(stderr, "  cuemu cannot make the parameter '%s': it %s\n",
            *each->name ? each->name : each->text, guess.refusal);
    return;
  }
  g_autofree char *quoted = g_shell_quote(g_string_append_c(line, ')')->str);
  fprintf(stderr, "  %s--launch=%s\n", command, quoted);
}

void suggest_launches(const Outline *outline, const char *command) {
  EACH_ITEM(const KernelText *, kernel, outline->kernels) {
    if (kernel_at < SHOWN_KERNELS)
      suggest_launch(kernel, outline, command);
    else
      fprintf(stderr, "%s%s%s", kernel_at == SHOWN_KERNELS ? "note: the other kernels are " : "",
              kernel->name, kernel_at + 1 < outline->kernels->len ? ", " : "\n");
  }
}
