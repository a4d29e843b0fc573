/* nvvm.h: NVVM IR, as Numba gives it to libnvvm, made into what clang would have given us.
 *
 * tools/python/cuemu/_numba.py adds lines, names and the indices of each access to that IR. IR from
 * elsewhere works without them. */
#ifndef CUEMU_NVVM_H
#define CUEMU_NVVM_H
#include "compiler/ir/program.h"

/* `options` are libnvvm's, such as "-ftz=1 -fma=0". */
Module nvvm_read(const char *text, const char *options);
void nvvm_apply_options(Value function, const char *options);
/* Removes the calls that Numba's adapter added. */
void nvvm_drop_marks(Module module);
/* Call it once all NVVM modules are linked. */
void nvvm_simplify(Module module);
/* Defines the __nv_ functions, and the others that NVIDIA's libraries would. */
void nvvm_link_libdevice(Module module);

/* parameters.c: gives the pieces of each array that is passed the names that they have in Python.
 */
void nvvm_name_parameters(Value function);

/* ---- nvptx.c: the same IR, as PTX ---- */

Module nvptx_read(const char *text, const char *options);
char *nvptx_compile(Module module, const char *options);

/* ---- intrinsics.c: those that only NVVM has ---- */

#define HIDDEN_INTRINSIC "cuemu.nvvm."

/* Renames them, since LLVM would refuse some and give others a stronger memory order. */
char *hide_nvvm_intrinsics(const char *text);
void lower_nvvm_intrinsics(Module module);

#endif
