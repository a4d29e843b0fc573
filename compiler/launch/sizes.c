#include "compiler/launch/sizes.h"
#include "compiler/ir/ir.h"
#include "compiler/launch/constants.h"

enum { WARP = 32, SQUARE_SIDE = 16, CUBE_SIDE = 8, MOST_THREADS = 1024 };

#define SHARED_ARRAY "\\(shared\\)[^;\\[]*\\["
#define ANNOTATED(name) "\"cuemu\\." name "\", __cuemu_nth\\(0, ?((?:[^(),]|\\((?1)\\))*)"

/* ---- What the file's own host code does ---- */

static GArray *parts_of(const char *list) {
  char *copy = g_strdup(list ? list : "");
  return span_split((Span){copy, copy + strlen(copy)}, ",");
}

static const char *text_at(const GArray *parts, unsigned at) {
  return at < parts->len ? span_text(g_array_index(parts, Span, at)) : "";
}

/* Returns false unless `block` is a number or a dim3 that the file's constants decide. */
static bool take_block(Sizes *sizes, const char *block, const char *text) {
  g_autofree char *variable =
      g_strdup_printf("dim3\\s+\\Q%s\\E\\s*(?:=\\s*(?:dim3\\s*)?)?[({]([^;]*?)[)}]\\s*[;,]", block);
  const char *list = text_capture(block, "^dim3 ?[({](.*)[)}]$");
  if (!list) list = text_capture(text, variable);
  g_autoptr(GArray) extents = parts_of(list ? list : block);
  if (!extents->len || extents->len > G_N_ELEMENTS(sizes->block)) return false;
  sizes->dimensions = extents->len;
  sizes->threads = 1;
  for (unsigned i = 0; i < extents->len; i++) {
    sizes->block[i] = constant_value(text_at(extents, i), text);
    sizes->threads *= MIN(sizes->block[i], MOST_THREADS + 1);
  }
  sizes->side = sizes->block[0];
  return sizes->threads && sizes->threads <= MOST_THREADS;
}

static bool copy_own_launch(Sizes *sizes, const KernelText *kernel, const char *text) {
  g_autofree char *launch = g_strdup_printf("\\b%s\\s*(?:<[^;]*?>)?\\s*<<<([^;]*?)>>>",
                                            text_capture(kernel->name, "([^:]+)$"));
  g_autoptr(GArray) shape = parts_of(text_capture(text, launch));
  if (!take_block(sizes, text_at(shape, 1), text)) return false;
  sizes->shared_bytes = constant_value(text_at(shape, 2), text);
  return true;
}

/* ---- What the kernel shows ---- */

static unsigned dimensions_of(const char *body) {
  if (text_matches(body, "threadIdx ?\\. ?z")) return 3;
  return text_matches(body, "threadIdx ?\\. ?y") ? 2 : 1;
}

/* A template's default that is whole warps, or else the largest operand in the extent of the first
 * shared array, which leaves out padding and a halo. 0 if there is neither. */
static unsigned intended_side(const KernelText *kernel, bool is_line, const char *text) {
  EACH_ITEM(const Declarator *, each, kernel->template_parameters) {
    unsigned fallback = constant_value(text_capture(each->text, "=(.*)"), text);
    if (fallback && (!is_line || fallback % WARP == 0)) return fallback;
  }
  const char *extent = text_capture(kernel->body, SHARED_ARRAY "([^\\]]*)");
  g_auto(GStrv) operands = g_regex_split_simple("\\W+", extent ? extent : "", G_REGEX_RAW, 0);
  unsigned side = 0;
  for (char **operand = operands; *operand; operand++)
    side = MAX(side, constant_value(*operand, text));
  /* An array with a cell for each warp says only how many warps there may be. */
  if (is_line && side < WARP && strstr(kernel->body, "__shfl")) return side * WARP;
  return side < CUBE_SIDE ? 0 : side;
}

static void guess_block(Sizes *sizes, const KernelText *kernel, const char *text) {
  static const unsigned usual[] = {0, WARP, SQUARE_SIDE, CUBE_SIDE},
                        most[] = {0, MOST_THREADS, WARP, CUBE_SIDE};
  sizes->dimensions = dimensions_of(kernel->body);
  /* A block of one dimension may cover a square tile. */
  bool is_flat_square =
      sizes->dimensions == 1 && text_matches(kernel->body, SHARED_ARRAY "[( ]*(\\w+) ?\\* ?\\1\\b");
  unsigned power = is_flat_square ? 2 : sizes->dimensions;
  unsigned bound = constant_value(text_capture(kernel->head, ANNOTATED("launch_bounds")), text);
  unsigned side = power == 1 && bound ? bound : intended_side(kernel, power == 1, text);
  for (sizes->side = side && side <= most[power] ? side : usual[power];; sizes->side /= 2) {
    sizes->threads = 1;
    for (unsigned i = 0; i < power; i++) sizes->threads *= sizes->side;
    if (!bound || sizes->threads <= bound) break;
  }
  for (unsigned i = 0; i < sizes->dimensions; i++)
    sizes->block[i] = is_flat_square ? sizes->threads : sizes->side;
}

/* Scans and reductions often give each thread two elements. A 2 in an array's extent is a halo. */
static bool takes_pairs(const KernelText *kernel) {
  g_auto(GStrv) parts = g_regex_split_simple(SHARED_ARRAY "[^;]*", kernel->body, G_REGEX_RAW, 0);
  g_autofree char *statements = g_strjoinv("", parts);
  return text_matches(
      statements, "\\[[^\\]]*(\\b2 ?\\*|\\* ?2\\b)|blockDim\\.x ?\\* ?2\\b|\\b2 ?\\* ?blockDim");
}

/* A lone integer that is never multiplied is a length. Any others may be the sides of matrices. */
static void guess_lengths(Sizes *sizes, const KernelText *kernel) {
  unsigned integers = 0;
  bool is_multiplied = false;
  EACH_ITEM(const Declarator *, each, kernel->parameters) {
    if (each->stars || *each->extents || !text_matches(each->type, INTEGER_TYPE)) continue;
    g_autofree char *product = g_strdup_printf("\\* ?%s\\b|\\b%s ?\\*", each->name, each->name);
    is_multiplied |= text_matches(kernel->body, product);
    integers++;
  }
  sizes->elements = sizes->threads * (takes_pairs(kernel) ? 2 : 1);
  bool is_length = sizes->threads == sizes->side && integers == 1 && !is_multiplied;
  sizes->number = is_length ? sizes->elements : MIN(sizes->side, WARP);
  sizes->length = is_length ? sizes->elements : MAX(sizes->number * sizes->elements, WARP * WARP);
  sizes->length *= sizes->blocks;
}

Sizes guess_sizes(const KernelText *kernel, const Outline *outline) {
  /* The kernel's own constants come first. */
  g_autofree char *text = g_strconcat(kernel->body, outline->text, NULL);
  unsigned cluster = constant_value(text_capture(kernel->head, ANNOTATED("cluster_dims")), text);
  Sizes sizes = {.blocks = MAX(cluster, 1)};
  if (!copy_own_launch(&sizes, kernel, outline->text)) guess_block(&sizes, kernel, text);
  guess_lengths(&sizes, kernel);
  return sizes;
}
