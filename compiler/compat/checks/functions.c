#include "compiler/compat/checks/functions.h"
#include "compiler/ir/functions.h"

#define DEVICE_ATTRIBUTE "disable_sanitizer_instrumentation"
#define HOST_ATTRIBUTE "noprofile"

static CuemuSite site_in(LLVMMetadataRef scope, unsigned line) {
  return site_at(LLVMDIBuilderCreateDebugLocation(context, line, 0, scope, NULL));
}

CuemuSite function_site(Value function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  return subprogram ? site_in(subprogram, LLVMDISubprogramGetLine(subprogram)) : site_at(NULL);
}

static LLVMMetadataRef description_of(Value global) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  LLVMMetadataRef variable = NULL;
  for (unsigned i = 0; i < count; i++) {
    LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
      variable = LLVMDIGlobalVariableExpressionGetVariable(node);
  }
  LLVMDisposeValueMetadataEntries(entries);
  return variable;
}

char *variable_name(Value global) {
  enum { NAME = 1 };
  LLVMMetadataRef name = metadata_operand(description_of(global), NAME);
  unsigned length = 0;
  const char *text = name ? LLVMGetMDString(LLVMMetadataAsValue(context, name), &length) : NULL;
  return g_strndup(text, length);
}

CuemuSite variable_site(Value global) {
  LLVMMetadataRef variable = description_of(global);
  LLVMMetadataRef file = variable ? LLVMDIVariableGetFile(variable) : NULL;
  return file ? site_in_file(file, LLVMDIVariableGetLine(variable)) : site_at(NULL);
}

LLVMMetadataRef metadata_operand(LLVMMetadataRef node, unsigned at) {
  Value holder = node ? LLVMMetadataAsValue(context, node) : NULL;
  Value found = holder && at < operand_count(holder) ? operand(holder, at) : NULL;
  return found ? LLVMValueAsMetadata(found) : NULL;
}

bool is_kernel_function(Value function) {
  return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}

bool is_lambda(Value function) {
  return is_local(function) && LLVMGetSubprogram(function) &&
         g_regex_match_simple("NK?(Ul.*E\\d*_|\\d\\$_\\d+)cl", name_of(function), G_REGEX_RAW, 0);
}

static Value defined_function(Module module, const char *symbol) {
  Value function = LLVMGetNamedFunction(module, symbol);
  return function && !LLVMIsDeclaration(function) ? function : NULL;
}

/* Anything local to the function _Zname has a symbol that starts with _ZZnameE. For a function with
 * C linkage, main included, `name` is the length of its symbol followed by the symbol. A library of
 * templates has too many functions to try each of them, so this tries each E. */
Value function_around(Module module, Value local) {
  g_autofree char *symbol = g_strconcat("_Z", name_of(local) + strlen("_ZZ"), NULL);
  const char *name = symbol + strlen("_Z"), *plain = name + strspn(name, "0123456789");
  Value found = NULL;
  for (char *end = symbol; !found && (end = strchr(end, 'E')); *end++ = 'E') {
    *end = '\0';
    if (!(found = defined_function(module, symbol))) found = defined_function(module, plain);
  }
  return found;
}

bool says_device(Value function) { return has_function_attribute(function, DEVICE_ATTRIBUTE); }
bool says_host(Value function) { return has_function_attribute(function, HOST_ATTRIBUTE); }

void remove_qualifier_attributes(Module module) {
  EACH_FUNCTION(function, module) {
    remove_attribute(function, LLVMAttributeFunctionIndex, DEVICE_ATTRIBUTE);
    remove_attribute(function, LLVMAttributeFunctionIndex, HOST_ATTRIBUTE);
  }
}

GHashTable *functions_reached(Module module) {
  GHashTable *reached = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, module) {
    if (is_kernel_function(function)) add_reachable(reached, function);
  }
  return reached;
}
