#include "compiler/launch/fragments.h"
#include "compiler/launch/spans.h"
#include <stdio.h>

#define UNDECLARED                                                                                 \
  "error: (?:unknown type name|use of undeclared identifier|no template named|"                    \
  "no (?:member|type) named) '(?:%s)'"

static const struct {
  const char *names, *header;
} known_names[] = {
    {"(__)?half2?|__\\w*(2half|half2)\\w*|__h(add|sub|mul|fma)2?", "cuda_fp16.h"},
    {"(__)?nv_bfloat162?|__\\w*bfloat16\\w*", "cuda_bf16.h"},
    {"__nv_fp8\\w+", "cuda_fp8.h"},
    {"cu(Float|Double)?Complex", "cuComplex.h"},
    {"CUDART_\\w+", "math_constants.h"},
    {"cooperative_groups", "cooperative_groups.h"},
    {"nvcuda", "mma.h"},
    {"__pipeline_\\w+", "cuda_pipeline.h"},
    {"(FLT|DBL)_\\w+", "cfloat"},
    {"numeric_limits", "limits"},
    {"curandState\\w*", "curand_kernel.h"},
    {"cub", "cub/cub.cuh"},
};

void add_missing_headers(GPtrArray *headers, const char *messages) {
  for (size_t i = 0; i < G_N_ELEMENTS(known_names); i++) {
    const char *header = known_names[i].header;
    g_autofree char *error = g_strdup_printf(UNDECLARED, known_names[i].names);
    /* clang does not say which namespace is unknown, but it shows the line. */
    g_autofree char *no_namespace =
        g_strdup_printf("error: expected namespace name\\n.*\\b(%s)\\b", known_names[i].names);
    if ((text_matches(messages, error) || text_matches(messages, no_namespace)) &&
        !g_ptr_array_find_with_equal_func(headers, header, g_str_equal, NULL))
      g_ptr_array_add(headers, (char *)header);
  }
}

/* Directives stay, since a macro that a function defines may be used after it. */
static void blank(Span span) {
  for (Token token = token_at(span.start); token.length && token.start < span.end;) {
    Token next = is(token, "#") ? token_at(end_of_line(token.start)) : after(token);
    for (char *at = token.start; !is(token, "#") && at < end_of(token); at++)
      if (*at != '\n') *at = ' ';
    token = next;
  }
}

/* A function without a word that may put it on the device, or a call outside any function. A
 * macro's name in capitals may hide such a word, unless it is all that precedes the parenthesis. */
static bool is_host_code(Declaration declaration) {
  const char *start = text_capture(span_text(declaration.head), "^([^(=]*)\\(");
  return start &&
         !text_matches(span_text(declaration.head),
                       "\\b(__(global|device|shared|constant|managed)__|constexpr|typedef|using|"
                       "struct|class|static_assert)\\b") &&
         !text_matches(start, "\\b[A-Z_]{2,} .*\\w ?$") &&
         !text_matches(span_text(declaration.body), "\\b(threadIdx|blockIdx|__global__)\\b");
}

static bool leave_out_header(Omissions *omissions, const GString *text, char *at, const char *place,
                             const char *header) {
  while (at > text->str && at[-1] != '\n') at--;
  if (!is(token_at(at), "#")) return false;
  memset(at, ' ', strcspn(at, "\r\n"));
  if (omissions->headers) {
    g_string_append_printf(omissions->headers, ", %s", header);
  } else {
    omissions->headers = g_string_new(header);
    omissions->first_header = g_strdup(place);
  }
  return true;
}

bool leave_out(Omissions *omissions, GString *text, char *at, const char *place,
               const char *error) {
  const char *header = text_capture(error, "^('.*') file not found$");
  if (header) return leave_out_header(omissions, text, at, place, header);
  EACH_DECLARATION(each, text->str) {
    if (at >= each.whole.end) continue;
    if (at < each.whole.start || !is_host_code(each)) return false;
    blank(each.whole);
    if (omissions->first_error) return true;
    omissions->first_host_code = g_strdup(place);
    omissions->first_error = g_strdup(error);
    return true;
  }
  return false;
}

void tell_omissions(const Omissions *omissions) {
  if (omissions->headers)
    fprintf(stderr,
            "%s: warning: going on without %s, which cannot be found; if the kernels need a "
            "header, add its folder with -I\n",
            omissions->first_header, omissions->headers->str);
  if (omissions->first_error)
    fprintf(stderr,
            "%s: note: host code that does not compile is left out; its first error is: %s\n",
            omissions->first_host_code, omissions->first_error);
}
