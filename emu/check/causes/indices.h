/* indices.h: why a thread's access lies outside its array. */
#ifndef CUEMU_CHECK_CAUSES_INDICES_H
#define CUEMU_CHECK_CAUSES_INDICES_H
#include "emu/memory/launch.h"
#include "emu/report/finding.h"

typedef struct {
  const Launch *launch;
  const TaskRecord *record;
  const char *parameters;
  const CuemuSite *site;
  const Object *object;
  int64_t offset; /* from the start of the object */
  uint64_t size;
  uint64_t block; /* ranks */
  uint32_t thread;
} WrongIndex;

/* Sets the cause and its help, if there is evidence for one. */
void explain_index(Finding *finding, const WrongIndex *fault);

/* dynamic_size.c. Returns false, and changes nothing, unless that cause fits. */
bool explain_dynamic_size(Finding *finding, const WrongIndex *fault);
/* A block of the launch has written this far into dynamic shared memory. Its findings describe only
 * the first faulty access, and learn here how large the memory has to be. */
void dynamic_size_reaches(const TaskRecord *launch, uint64_t bytes);

#endif
