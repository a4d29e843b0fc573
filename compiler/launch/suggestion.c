/* A launch line made from a kernel's signature. */
#include "compiler/ir/ir.h"
#include "compiler/launch/advice.h"
#include "compiler/launch/sizes.h"
#include <stdio.h>

enum { SHOWN_KERNELS = 8, DEEPEST = 8 };

#define REAL "^(float|double|(__)?half|(__)?nv_bfloat16)$"
#define VECTOR "^(dim3|(u?(char|short|int|long|longlong)|float|double)[1-4])$"
#define PAIR "^((__)?half2|(__)?nv_bfloat162|cu(Float|Double)?Complex)$"
#define HANDLE "^(cuda(Texture|Surface)Object_t|CUtensorMap|cudaPitchedPtr|FILE)$"

typedef struct {
  const KernelText *kernel;
  const Outline *outline;
  Sizes sizes;
  const char *refusal;
} Guess;

static const Declarator *template_parameter(const Guess *guess, const char *name) {
  EACH_ITEM(const Declarator *, each, guess->kernel->template_parameters) {
    if (each->name == name) return each;
  }
  return NULL;
}

/* A number type that the file itself gives the template, or else int, with which the most code
 * compiles. */
static const char *type_argument(const Guess *guess, const Declarator *parameter) {
  g_autofree char *use = g_strdup_printf("\\b%s\\s*<\\s*([\\w ]*\\w)\\s*[,>]",
                                         text_capture(guess->kernel->name, "([^:]+)$"));
  const char *type = parameter == guess->kernel->template_parameters->pdata[0]
                         ? text_capture(guess->outline->text, use)
                         : NULL;
  return type && text_matches(type, INTEGER_TYPE "|" REAL) ? type : "int";
}

static Declarator resolved(const Guess *guess, Declarator declarator) {
  for (unsigned depth = 0; depth < DEEPEST; depth++) {
    const Declarator *open = template_parameter(guess, declarator.type);
    if (open) declarator.type = type_argument(guess, open);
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
    g_string_append_printf(line, "%s[%u]%s", declarator.type,
                           MAX(guess->sizes.number, guess->sizes.side), declarator.rows);
  else
    g_string_append_printf(line, "%s[%u]", declarator.type, guess->sizes.length);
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
    g_string_append_printf(line, "%u%s", strstr(type, "char") ? 1 : guess->sizes.number,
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
  else if (text_matches(type, INTEGER_TYPE))
    g_string_append_printf(line, "%u", text_matches(type, "char|int8") ? 1 : guess->sizes.number);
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
      g_string_append(line, type_argument(guess, each));
    else if (fallback && !text_matches(fallback, "\\b[A-Za-z_](?<!\\bt(?=rue)|\\bf(?=alse))"))
      g_string_append(line, fallback);
    else if (text_matches(resolved(guess, *each).type, INTEGER_TYPE))
      g_string_append_printf(line, "%u", guess->sizes.side);
    else
      add_value(guess, line, *each, 0);
  }
  g_string_append_c(line, '>');
}

static void add_shape(const Guess *guess, GString *line) {
  const Sizes *sizes = &guess->sizes;
  g_string_append_printf(line, "<<<%u, %s", sizes->blocks, sizes->dimensions > 1 ? "dim3(" : "");
  for (unsigned i = 0; i < sizes->dimensions; i++)
    g_string_append_printf(line, "%s%u", i ? ", " : "", sizes->block[i]);
  if (sizes->dimensions > 1) g_string_append_c(line, ')');
  g_autofree char *dynamic =
      g_strdup(text_capture(guess->kernel->body, "extern __attribute__\\(\\(shared\\)\\)([^;]*)"));
  if (sizes->shared_bytes) {
    g_string_append_printf(line, ", %u", sizes->shared_bytes);
  } else if (dynamic) {
    Declarator array = resolved(guess, declarator_in((Span){dynamic, dynamic + strlen(dynamic)}));
    /* An array of bytes is cast to something wider. */
    g_string_append_printf(line, ", %u * sizeof(%s)", guess->sizes.elements,
                           text_matches(array.type, "char|int8|byte") ? "double" : array.type);
  }
  g_string_append(line, ">>>");
}

void suggest_launch(const KernelText *kernel, const Outline *outline, const char *command) {
  Guess guess = {kernel, outline, guess_sizes(kernel, outline), NULL};
  g_autoptr(GString) line = g_string_new(kernel->name);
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
