/* checker.h: what the files of the instrumentation pass share. See instrument.h. */
#ifndef CUEMU_INSTRUMENT_CHECKER_H
#define CUEMU_INSTRUMENT_CHECKER_H
#include "compiler/annotate/annotate.h"
#include "compiler/instrument/instrument.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/unset.h"

/* Memory that no other thread can change: a local variable, a literal or a kernel parameter. */
typedef struct {
  Value base;
  uint64_t size;
  uint32_t variable; /* 0 until a site needs it */
  bool escapes;      /* its address leaves the function */
  bool may_be_tainted;
  Value shadow; /* holds a taint for each word; NULL if it is never tainted */
  Scope scope;
} Local;

/* The state for one function. */
typedef struct {
  Program *program;
  Value function;
  GPtrArray *code;           /* the instructions to instrument, each after those that it uses */
  GHashTable *locals;        /* of Local, by base */
  GHashTable *maybe_tainted; /* the values that may be tainted */
  GHashTable *taints, *origins, *limits, *names;
  GHashTable *effects; /* see find_write_effects */
  GHashTable *views;   /* for each pointer that has a view, the view's number plus 1 */
  CuemuViewTable view_table;
  GPtrArray *index_notes; /* those that belong to the next access */
} Checker;

enum { MAX_WORDS = CUEMU_MAX_ACCESS / 4 };

/* One access while it is being instrumented. A copy has two: its source and its destination. */
typedef struct {
  Value address;
  uint32_t size, site;
  bool is_volatile;
  Value place; /* where the bytes are to be read or written */
  Value origin;
  Value limit; /* the size of the shared array at `origin`; else NULL */
  /* For an element of a shared array whose subscripts stand in for the test of its offset: the
   * instruction, the address as the program computed it, and whether they all fit. Else NULL. */
  Value access, element, fits;
  Value taints[MAX_WORDS];
} Side;

/* locals.c */

uint32_t add_local_variable(Program *program, Value named, Type type, uint64_t size);
void find_locals(Checker *checker);
void set_up_locals(Checker *checker);
/* NULL if `pointer` does not lead to one. */
Local *local_of(Checker *checker, Value pointer);
uint32_t local_variable(Checker *checker, Local *local);
/* Whether a copy or a fill stays within local variables, as far as constants prove, so that it
 * needs no check. */
bool is_plain_transfer(Checker *checker, Value call);
void access_local(Checker *checker, Local *local, Side *side, bool writes);

/* scopes.c */

/* Lets the machine tell, at each access and call, which escaped variables are out of scope. */
void track_scopes(Checker *checker);
void check_scope(Checker *checker, Value instruction, const Side *side);

/* subscripts.c */

/* Finds the arguments and results that another function is sure to access. Call it before
 * instrumenting any function. */
void find_accessed_references(GPtrArray *functions);
/* May set the side's `fits` instead. Then call report_subscripts once its `place` is known. */
void check_subscripts(Checker *checker, Value instruction, Side *side);
void report_subscripts(Checker *checker, const Side *side);
/* For a pointer that a call passes or a function returns. */
void check_passed_subscripts(Checker *checker, Value instruction, Value pointer, Value origin);

/* indices.c */
void check_indices(Checker *checker, Value instruction, const Side *side);
void remove_index_notes(Module module);

/* taint_flow.c */
void find_maybe_tainted(Checker *checker);
/* Whether the instruction only passes bits on, so that its result is still a copy. */
bool only_moves(Value instruction);
/* False if every tainted value that reaches the phi is a result of arithmetic. */
bool may_be_copied(const Checker *checker, Value phi);
/* Whether the load is part of a copy word by word, which may include padding. */
bool is_only_stored(Value load);

/* taint.c */
Value taint_of(const Checker *checker, Value value);
void set_taint(Checker *checker, Value value, Value taint);
Value taint_join(Value a, Value b);
/* Without TAINT_COPIED. */
Value taint_as_computed(Value taint);
void check_use(Checker *checker, Value value, TaintUse use, uint32_t site);
void receive_argument_taints(Checker *checker);
void send_argument_taints(Checker *checker, Value call);
void receive_result_taint(Checker *checker, Value call);
/* For instructions that touch no memory and call no device code. */
void propagate_taint(Checker *checker, Value instruction);
void complete_taint_phis(Checker *checker);
/* Carries out a call of __cuemu_note_taint or __cuemu_note_tainted, which save a value's taint to
 * memory and restore it. Returns false for any other instruction. */
bool carry_out_taint_note(Checker *checker, Value call);

/* memory.c */
/* The site to report a fault of the side at. An access that needed none so far gets one. */
uint32_t fault_site(Checker *checker, Value instruction, const Side *side);
void check_load(Checker *checker, Value load);
void check_store(Checker *checker, Value store);
void check_transfer(Checker *checker, Value call);
void check_atomic(Checker *checker, Value call);
/* `instruction` stores, passes on or returns `pointer`, which thereby loses its origin. Checks that
 * it is still within its object. */
void check_escape(Checker *checker, Value instruction, Value pointer);

/* carved.c */
/* Call it before any access is checked, since a check changes the address. */
void follow_carves(Checker *checker);

/* views.c */
/* Finds which of its parameters each function may write through. Call it before instrumenting any
 * function. */
GHashTable *find_write_effects(Program *program, GPtrArray *functions);
void find_views(Checker *checker);
/* The number of the view for accesses that start from `origin`; else -1. */
int view_of(const Checker *checker, Value origin);
void open_views(const Checker *checker);

/* operations.c */
void declare_operations(Module module);

#endif
