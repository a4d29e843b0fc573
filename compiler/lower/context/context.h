/* context.h: filling in abi/site_context.h, once all instructions have their sites. */
#ifndef CUEMU_LOWER_CONTEXT_H
#define CUEMU_LOWER_CONTEXT_H
#include "compiler/ir/program.h"

/* A lowering pass. */
void describe_contexts(Program *program);

typedef struct {
  Program *program;
  Value function;
  GPtrArray *loops;
  GHashTable *inputs; /* the INPUT_ bits of each instruction */
} Survey;

/* Valid until the next site is added. */
static inline CuemuContext *context_of(const Survey *survey, uint32_t site) {
  return &site_entry(&survey->program->sites, site)->context;
}

/* inputs.c */
void find_inputs(Survey *survey);
unsigned inputs_of(const Survey *survey, Value value);

/* constructs.c */
void describe_constructs(const Survey *survey);

/* sources.c: for a store or a copy. */
void find_sources(const Survey *survey, Value write);

/* updates.c */
void describe_store(const Survey *survey, Value store);

#endif
