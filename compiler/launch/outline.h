/* outline.h: the kernels and types that a file declares, as far as its preprocessed text shows.
 *
 * Templates that nobody has instantiated are in no IR, so this reads text. It only serves for
 * names and advice: clang decides what a launch means. */
#ifndef CUEMU_LAUNCH_OUTLINE_H
#define CUEMU_LAUNCH_OUTLINE_H
#include "compiler/compat/refusals.h"
#include "compiler/launch/spans.h"

/* A parameter, a member or a typedef. */
typedef struct {
  const char *text;
  const char *name;    /* empty if it has none */
  const char *type;    /* without qualifiers, stars and extents */
  const char *extents; /* as in "[4][8]" */
  const char *rows;    /* the extents of what a parameter points to, as in "[8]" */
  unsigned stars;
  bool is_function, has_default;
} Declarator;

Declarator declarator_in(Span span);

typedef struct {
  const char *name; /* with its namespaces */
  const char *head, *body;
  Place place;
  GPtrArray *parameters, *template_parameters; /* of Declarator */
} KernelText;

typedef struct {
  const char *name; /* with its namespaces */
  enum { TYPE_ALIAS, TYPE_ENUM, TYPE_STRUCT } form;
  Declarator meaning; /* of an alias */
  GPtrArray *members; /* of a struct */
  bool has_constructor;
} NamedType;

typedef struct {
  GPtrArray *kernels, *types;
  const char *text; /* without the libraries' headers */
} Outline;

/* `preprocessed` is what clang -E makes of the file. If it is NULL, the outline is empty. */
Outline outline_read(char *preprocessed);
/* `name` may leave out namespaces and have template arguments. */
GPtrArray *outline_kernels_named(const Outline *outline, const char *name);
const NamedType *outline_type(const Outline *outline, const char *name);
/* As in "template <class T> scale(T *data, int n)". */
const char *kernel_signature(const KernelText *kernel);

#endif
