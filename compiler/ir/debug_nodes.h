/* debug_nodes.h: reading clang's debug information, for which the C API has few getters. */
#ifndef CUEMU_IR_DEBUG_NODES_H
#define CUEMU_IR_DEBUG_NODES_H
#include "compiler/ir/ir.h"
#include <llvm/Config/llvm-config.h>

/* DWARF's tags. */
enum {
  TAG_ARRAY = 0x01,
  TAG_CLASS = 0x02,
  TAG_ENUMERATION = 0x04,
  TAG_MEMBER = 0x0d,
  TAG_POINTER = 0x0f,
  TAG_REFERENCE = 0x10,
  TAG_STRUCTURE = 0x13,
  TAG_TYPEDEF = 0x16,
  TAG_UNION = 0x17,
  TAG_INHERITANCE = 0x1c,
  TAG_BASE = 0x24,
  TAG_CONST = 0x26,
  TAG_VOLATILE = 0x35,
  TAG_RESTRICT = 0x37
};

static inline Value part(Value node, unsigned at) {
  return node && at < LLVMGetMDNodeNumOperands(node) ? operand(node, at) : NULL;
}

static inline unsigned part_count(Value node) { return node ? LLVMGetMDNodeNumOperands(node) : 0; }
static inline unsigned tag_of(Value node) { return LLVMGetDINodeTag(LLVMValueAsMetadata(node)); }
static inline uint64_t bits_of(Value node) {
  return LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(node));
}

/* LLVM 21 inserted two operands, the size and the offset, before these two. The "base" of a
 * function's type lists its result and its parameters. */
static inline Value base_of(Value type) { return part(type, LLVM_VERSION_MAJOR >= 21 ? 5 : 3); }
static inline Value elements_of(Value type) { return part(type, LLVM_VERSION_MAJOR >= 21 ? 6 : 4); }

/* Whether this operand of a node is itself a node of that kind. */
static inline bool is_node_of_kind(Value node, LLVMMetadataKind kind) {
  return node && LLVMIsAMDNode(node) && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) == kind;
}

#endif
