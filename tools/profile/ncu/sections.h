/* sections.h: Nsight Compute's sections and sets, and what cuemu has to say under a section. */
#ifndef CUEMU_PROFILE_NCU_SECTIONS_H
#define CUEMU_PROFILE_NCU_SECTIONS_H
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
  const char *label, *metric;
} SectionRow;

typedef struct {
  const char *name, *type, *text;
} Rule;

typedef struct {
  const char *identifier, *title;
  const char *sets;       /* those that include it, separated by "|" */
  const SectionRow *rows; /* end with a row of NULLs; NULL if cuemu does not give the section */
  void (*advise)(const json_t *launch, GArray *rules); /* may be NULL */
} Section;

/* The Sections of `set`, which may be NULL, and those that are named, in their usual order. It
 * warns of those that cuemu does not give, and fails for a name that is none. */
GPtrArray *sections_choose(const char *set, const GPtrArray *names);
/* The section that --metrics makes. */
Section *section_of_metrics(const GPtrArray *names);
/* Whether any metric of these Sections is modelled. */
bool sections_are_modelled(const GPtrArray *chosen);
void sections_list(FILE *out);
void sections_list_sets(FILE *out);

#endif
