/* pointers.h: what a pointer was computed from. */
#ifndef CUEMU_POINTERS_H
#define CUEMU_POINTERS_H
#include "compiler/ir/ir.h"

/* The pointer that is left when all offsets and casts are taken off. */
Value pointer_base(Value pointer);
/* The same, but it also looks through phis and selects if all their inputs lead to one value. */
Value pointer_root(Value pointer);
/* All the values that it may come from, through any phis and selects. */
GPtrArray *pointer_roots(Value pointer);
/* The bytes from `root` to `pointer`, built at the builder's position. A constant where it can be.
 */
Value pointer_offset(Value pointer, Value root);
/* The same without building anything. Returns false unless the offset is a constant. */
bool pointer_constant_offset(Value pointer, Value root, int64_t *offset);
/* The address of a load or a store; else NULL. */
Value accessed_pointer(Value instruction);

/* The type of the value that a load or a store moves. */
Type accessed_type(Value access);

/* The size of a local variable, in bytes. */
uint64_t local_size(Value alloca);

/* One index of a getelementptr, which adds `index * scale` bytes to the address. */
typedef struct {
  Value index;
  uint64_t scale;
  bool is_member; /* of a struct; `index` is then its offset */
} AddressStep;
/* The step of operand `at`, counted from 1. */
AddressStep address_step(Value address, unsigned at);

#endif
