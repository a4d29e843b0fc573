/* parse.h: the syntax of inline PTX, as it stands in LLVM's asm strings.
 *
 * There `$0` is an operand of the asm statement, and a backtick may stand for a percent sign. This
 * part knows neither LLVM nor what any instruction means. */
#ifndef CUEMU_PTX_PARSE_H
#define CUEMU_PTX_PARSE_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  PTX_ARGUMENT, /* %0; `number` tells which */
  PTX_NAME,     /* a register, a special register, a label or _ */
  PTX_INTEGER,  /* in `number` */
  PTX_SINGLE,   /* 0f3F800000; its bits are in `number` */
  PTX_DOUBLE,   /* 1.5 or 0d3FF8000000000000; likewise */
  PTX_VECTOR,   /* {a, b} */
  PTX_PAIR,     /* a|b */
  PTX_ADDRESS   /* [a + 4]: the sum of its parts. In [a, {x, y}] the vector is the next operand */
} PtxOperandKind;

typedef struct PtxOperand {
  PtxOperandKind kind;
  bool negated; /* by ! or -, or subtracted in an address */
  uint64_t number;
  const char *name;
  const char *selector; /* the "b0" of a.b0 or the "h10" of %1.h10; else NULL */
  struct PtxOperand **parts;
  unsigned part_count;
} PtxOperand;

typedef enum { PTX_OPEN, PTX_CLOSE, PTX_REGISTER, PTX_LABEL, PTX_INSTRUCTION } PtxStatementKind;

typedef struct {
  PtxStatementKind kind;
  const char *name; /* of a label or a register, or the whole of "ld.global.u32" */
  const char *type; /* of a register, without the dot */
  PtxOperand *guard;
  PtxOperand **operands;
  unsigned operand_count;
} PtxStatement;

typedef struct {
  GArray
      *statements; /* of PtxStatement; braces need not match, as a scope may span several texts */
  char *error;     /* NULL if the text is well formed */
  GPtrArray *storage;
} PtxText;

PtxText *ptx_parse(const char *source);
void ptx_text_free(PtxText *text);

#endif
