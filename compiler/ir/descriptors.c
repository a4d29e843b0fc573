/* Emits the constants of abi/abi.h that describe a program's kernels, variables and sites to the
 * machine. */
#include "compiler/ir/program.h"

static Value structure(size_t expected_size, Value *fields, unsigned count) {
  Value constant = LLVMConstStructInContext(context, fields, count, false);
  g_assert(size_of(LLVMTypeOf(constant)) == expected_size);
  return constant;
}
#define STRUCTURE(Abi, ...) structure(sizeof(Abi), VALUES(__VA_ARGS__))

/* Consumes `items`. */
static Value array_of(Module module, GPtrArray *items, const char *name) {
  Value array = LLVMConstNull(PTR);
  if (items->len)
    array = add_constant(
        module, LLVMConstArray2(LLVMTypeOf(items->pdata[0]), (Value *)items->pdata, items->len),
        name);
  g_ptr_array_unref(items);
  return array;
}

/* These two consume `name`. */
static Value global_or_null(Module module, char *name) {
  Value global = LLVMGetNamedGlobal(module, name);
  g_free(name);
  return global ? global : LLVMConstNull(PTR);
}

static Value function_or_null(Module module, char *name) {
  Value function = LLVMGetNamedFunction(module, name);
  g_free(name);
  return function ? function : LLVMConstNull(PTR);
}

static Value sites(const Program *program, Module module) {
  GPtrArray *items = g_ptr_array_new();
  for (uint32_t i = 0; i < program->sites.sites->len; i++)
    g_ptr_array_add(items, site_constant(module, site_entry(&program->sites, i)));
  return array_of(module, items, "cuemu.sites");
}

static int compare_works(const void *a, const void *b) {
  return three_way(((const CuemuWork *)a)->site, ((const CuemuWork *)b)->site);
}

/* They hold no pointers, so their bytes will do. */
static Value works(const Program *program, Module module) {
  g_array_sort(program->works, compare_works);
  Value bytes = LLVMConstStringInContext2(context, program->works->data,
                                          program->works->len * sizeof(CuemuWork), true);
  Value array = add_constant(module, bytes, "cuemu.works");
  LLVMSetAlignment(array, _Alignof(CuemuWork));
  return array;
}

static Value variables(const Program *program, Module module) {
  GPtrArray *items = g_ptr_array_new();
  EACH_ITEM(const Variable *, variable, program->variables) {
    const CuemuVariable *abi = &variable->abi;
    Value image =
        variable->has_image ? global_or_null(module, image_name(variable_at)) : LLVMConstNull(PTR);
    g_ptr_array_add(items, STRUCTURE(CuemuVariable, add_string(module, abi->name),
                                     add_string(module, abi->symbol), image,
                                     global_or_null(module, slot_name(variable_at)), i64(abi->size),
                                     i32(abi->kind), i32(abi->offset), i32(abi->element_size),
                                     i32(abi->rank), i32(abi->extents[0]), i32(abi->extents[1]),
                                     i32(abi->extents[2]), i32(abi->extents[3]),
                                     i32(abi->points_to_images), i32(abi->scalar)));
  }
  return array_of(module, items, "cuemu.variables");
}

static Value parameters(const Kernel *kernel, Module module) {
  GPtrArray *items = g_ptr_array_new();
  for (guint i = 0; i < kernel->parameters->len; i++) {
    const CuemuParameter *abi = &g_array_index(kernel->parameters, CuemuParameter, i);
    g_ptr_array_add(items, STRUCTURE(CuemuParameter, add_string(module, abi->name),
                                     i32(abi->offset), i32(abi->size), i32(abi->is_pointer)));
  }
  return array_of(module, items, "cuemu.parameters");
}

static Value shared_variables(const Kernel *kernel, Module module) {
  GPtrArray *items = g_ptr_array_new();
  for (guint i = 0; i < kernel->shared->len; i++)
    g_ptr_array_add(items, i32(g_array_index(kernel->shared, uint32_t, i)));
  g_ptr_array_add(items, i32(0));
  return array_of(module, items, "cuemu.shared");
}

static Value kernels(const Program *program, Module module) {
  GPtrArray *items = g_ptr_array_new();
  EACH_ITEM(const Kernel *, kernel, program->kernels) {
    const CuemuKernel *abi = &kernel->abi;
    g_ptr_array_add(
        items,
        STRUCTURE(
            CuemuKernel, add_string(module, abi->symbol), add_string(module, abi->name),
            function_or_null(module, entry_name(ENGINE_CHECKED, kernel)),
            function_or_null(module, entry_name(ENGINE_PLAIN, kernel)),
            global_or_null(module, fast_name(kernel)), global_or_null(module, grouped_name(kernel)),
            parameters(kernel, module), shared_variables(kernel, module),
            i32(kernel->parameters->len), i32(abi->parameter_bytes), i32(abi->static_shared_bytes),
            i32(abi->dynamic_offset), i32(abi->max_threads), i32(abi->cluster.x),
            i32(abi->cluster.y), i32(abi->cluster.z), i32(abi->stack_bytes),
            i32(abi->largest_frame), i32(abi->recursive), i32(abi->local_bytes), i32(true),
            i32(abi->registers), i32(abi->registers_are_exact), i32(abi->doubts), i32(abi->updates),
            i32(abi->is_library), i32(abi->loads_pointers), i32(abi->prints_or_traps)));
  }
  return array_of(module, items, "cuemu.kernels");
}

/* Adds a constructor that stops the program with a message if the processor lacks an instruction
 * that the code was compiled for. It runs before the program's own constructors, and uses no such
 * instruction itself. */
static void require_processor(Module module) {
  enum { PRIORITY = 110 };
  Value constructor =
      LLVMAddFunction(module, "cuemu.require_processor", LLVMFunctionType(VOID, NULL, 0, false));
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, constructor, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  g_autofree char *features = g_strconcat(native_features(), ",", NULL);
  Value text = LLVMConstStringInContext2(context, features, strlen(features), false);
  CALL(VOID, "cuemu_require_processor", add_constant(module, text, "cuemu.features"));
  LLVMBuildRetVoid(builder);
  Value row = LLVMConstStructInContext(
      context, VALUES(i32(PRIORITY), constructor, LLVMConstNull(PTR)), false);
  Value list = add_constant(module, LLVMConstArray2(LLVMTypeOf(row), &row, 1), "llvm.global_ctors");
  LLVMSetGlobalConstant(list, false);
  LLVMSetLinkage(list, LLVMAppendingLinkage);
}

void emit_descriptors(const Program *program, Module module) {
  if (program->kernels->len) require_processor(module);
  Value description = STRUCTURE(
      CuemuModule, i32(CUEMU_ABI_VERSION), i32(program->sites.sites->len),
      i32(program->variables->len), i32(program->kernels->len), sites(program, module),
      variables(program, module), kernels(program, module), i32(program->options.architecture),
      i64(program->padding_lengths), works(program, module), i64(program->works->len));
  Value unit = add_constant(module,
                            STRUCTURE(CuemuUnit, add_constant(module, description, "cuemu.module"),
                                      add_string(module, "")),
                            UNIT_SYMBOL);
  LLVMSetLinkage(unit, LLVMExternalLinkage);
}
