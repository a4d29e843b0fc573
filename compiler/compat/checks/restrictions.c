/* Restrictions of CUDA C++ that clang does not enforce, and that show in one line of text. */
#include "compiler/compat/checks/preprocessed.h"
#include "compiler/compat/declarations.h"

/* A qualifier has become an attribute if the file includes one of our headers. */
#define KERNEL "(__global__|__attribute__\\(\\(global\\)\\))"
#define MANAGED "(__managed__|\"\\.cuemu\\.managed\"\\)\\)\\))"
#define PARAMETERS KERNEL "\\s+void\\s+\\w+\\s*\\([^()]*"
#define WARP_SIZE "(?<![\\w.:>])warpSize\\b"
#define ARRAY "\\b(?!return|else|do|new|delete|and|or|not)\\w+\\s+\\w+\\s*(\\[[^]]*\\])*\\["

typedef struct {
  const char *pattern, *message;
  const char *unless; /* a pattern that excuses the line if it matches anywhere in the sources */
} Restriction;

static const Restriction restrictions[] = {
    {ARRAY "[^]]*" WARP_SIZE "|\\bconstexpr\\b[^;(){}]*=[^;]*" WARP_SIZE "|\\w<" WARP_SIZE ">[(:]",
     "to nvcc warpSize is no constant, and a constant is needed here; write 32",
     "\\b(define|int|unsigned|auto|\\w+_t)\\s+warpSize\\b"},
    {"[=(,]\\s*&\\s*(threadIdx|blockIdx|blockDim|gridDim)\\b",
     "nvcc does not give the address of a built-in variable; copy it to a variable of your own",
     "\\b(dim3|u?int3?)\\b[^;(=]*\\b(threadIdx|blockIdx|blockDim|gridDim)\\b"},
    {PARAMETERS "\\)\\s*noexcept", "nvcc does not let a kernel be noexcept; remove that", NULL},
    {KERNEL "\\s+constexpr\\b|\\bconstexpr\\s+" KERNEL,
     "nvcc does not let a kernel be constexpr; remove that", NULL},
    {KERNEL "\\s+auto\\s+\\w+\\s*\\([^()]*\\)\\s*{",
     "nvcc does not deduce a kernel's result; write void", NULL},
    {PARAMETERS "\\b(int|float|double|char|long|unsigned)\\s*&&",
     "nvcc does not let a kernel take an rvalue reference; pass the value", NULL},
    {PARAMETERS "std::initializer_list<",
     "nvcc does not let a kernel take an initializer_list; pass a pointer or a struct", NULL},
    {PARAMETERS ",\\s*\\.\\.\\.\\s*\\)",
     "nvcc does not let a kernel take '...'; name each parameter, or use a parameter pack", NULL},
    {"\\bfriend\\s+" PARAMETERS "\\)\\s*{",
     "nvcc does not let a friend declaration define a kernel; define it outside the class", NULL},
    {"__launch_bounds__\\([^()]*\\)\\s*__device__|__device__\\s+(\\w+\\s+)?__launch_bounds__",
     "nvcc takes __launch_bounds__ only on a kernel; remove it here", NULL},
    {MANAGED "\\s+const\\b[^*;=]*[;=]",
     "nvcc does not let a __managed__ variable be const; use __constant__, or remove const", NULL},
    {"[(,]\\s*__grid_constant__\\s+(?![^,()]*\\bconst\\b)[^,()<]*[,)]",
     "nvcc needs a __grid_constant__ parameter to be const; add that", NULL},
};

bool may_break_restrictions(const GPtrArray *texts) {
  for (size_t i = 0; i < G_N_ELEMENTS(restrictions); i++)
    if (any_text_matches(texts, restrictions[i].pattern)) return true;
  return false;
}

static bool is_in_string(char *line, const char *at) {
  Token token = token_at(line);
  while (token.length && token.start + token.length <= at) token = after(token);
  return *token.start == '"' && token.start < at;
}

static void check_restriction(const Restriction *restriction, const GArray *lines) {
  g_autoptr(GRegex) pattern = g_regex_new(restriction->pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < lines->len; i++) {
    const Line *line = &g_array_index(lines, Line, i);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (is_users_code(line) && g_regex_match(pattern, line->text, 0, &match) &&
        g_match_info_fetch_pos(match, 0, &start, NULL) &&
        !is_in_string(line->text, line->text + start))
      warn_refused(line->place, "%s", restriction->message);
  }
}

void check_restrictions(const GArray *lines, const GPtrArray *texts) {
  for (size_t i = 0; i < G_N_ELEMENTS(restrictions); i++)
    if (!restrictions[i].unless || !any_text_matches(texts, restrictions[i].unless))
      check_restriction(&restrictions[i], lines);
}
