#include "compiler/launch/sizes.h"
#include "compiler/ir/ir.h"
#include <stdlib.h>

enum { WARP = 32, SQUARE_SIDE = 16, CUBE_SIDE = 8, MOST_THREADS = 1024 };

#define SHARED_ARRAY "(?:__shared__|\\(shared\\))[^;\\[]*\\[[( ]*"

static unsigned number_in(const char *text, const char *pattern) {
  const char *digits = text_capture(text, pattern);
  return digits ? MIN(strtoul(digits, NULL, 10), G_MAXINT) : 0;
}

static unsigned dimensions_of(const char *body) {
  if (text_matches(body, "threadIdx ?\\. ?z")) return 3;
  return text_matches(body, "threadIdx ?\\. ?y") ? 2 : 1;
}

/* The side of the block that a kernel seems written for: a template's default that is whole warps,
 * or the extent of its first shared array. 0 if there is neither. */
static unsigned intended_side(const KernelText *kernel, bool is_line) {
  EACH_ITEM(const Declarator *, each, kernel->template_parameters) {
    unsigned fallback = number_in(each->text, "= ?(\\d+)$");
    if (fallback && (!is_line || fallback % WARP == 0)) return fallback;
  }
  unsigned extent = number_in(kernel->body, SHARED_ARRAY "(\\d+)");
  /* An array with a cell for each warp says only how many warps there may be. */
  return is_line && extent < WARP && strstr(kernel->body, "__shfl") ? extent * WARP : extent;
}

static void guess_block(Sizes *guess, const KernelText *kernel) {
  static const unsigned usual[] = {0, WARP, SQUARE_SIDE, CUBE_SIDE},
                        most[] = {0, MOST_THREADS, WARP, CUBE_SIDE};
  guess->dimensions = dimensions_of(kernel->body);
  /* A block of one dimension may cover a square tile. */
  bool is_flat_square =
      guess->dimensions == 1 && text_matches(kernel->body, SHARED_ARRAY "(\\w+) ?\\* ?\\1\\b");
  unsigned power = is_flat_square ? 2 : guess->dimensions;
  unsigned bound =
      number_in(kernel->head, "launch_bounds(?:__ ?|\", __cuemu_nth\\(0, ?)[( ]*(\\d+)[ )]*[,)]");
  unsigned side = power == 1 && bound ? bound : intended_side(kernel, power == 1);
  for (guess->side = side && side <= most[power] ? side : usual[power];; guess->side /= 2) {
    guess->threads = 1;
    for (unsigned i = 0; i < power; i++) guess->threads *= guess->side;
    if (!bound || guess->threads <= bound) break;
  }
  /* Scans and reductions often give each thread two elements. */
  bool takes_pairs = text_matches(
      kernel->body, "\\[[^\\]]*(\\b2 ?\\*|\\* ?2\\b)|blockDim\\.x ?\\* ?2\\b|\\b2 ?\\* ?blockDim");
  guess->elements = guess->threads * (takes_pairs ? 2 : 1);
}

/* A lone integer that is never multiplied is a length. Any others may be the sides of matrices. */
static void guess_lengths(Sizes *guess, const KernelText *kernel) {
  unsigned integers = 0;
  bool is_multiplied = false;
  EACH_ITEM(const Declarator *, each, kernel->parameters) {
    if (each->stars || *each->extents || !text_matches(each->type, INTEGER_TYPE)) continue;
    g_autofree char *product = g_strdup_printf("\\* ?%s\\b|\\b%s ?\\*", each->name, each->name);
    is_multiplied |= text_matches(kernel->body, product);
    integers++;
  }
  bool is_line = guess->threads == guess->side;
  bool is_length = is_line && integers == 1 && !is_multiplied;
  guess->number = is_length ? guess->elements : MIN(guess->side, WARP);
  guess->length = is_length ? guess->elements : guess->number * guess->elements;
}

Sizes guess_sizes(const KernelText *kernel) {
  Sizes sizes = {0};
  guess_block(&sizes, kernel);
  guess_lengths(&sizes, kernel);
  return sizes;
}
