/* on_host.h: runs an operator's CPU kernel on CUDA tensors, as work of the current stream. */
#pragma once
#include "twins.h"
#include <ATen/core/dispatch/Dispatcher.h>

namespace cuemu {

using Operator = c10::OperatorHandle;
using Stack = torch::jit::Stack;

inline const c10::DispatchKeySet cpu_key(c10::DispatchKey::CPU);

/* Replaces each tensor in a value, which may be a list, by what `change` returns for it. */
inline c10::IValue map_tensors(const c10::IValue &value,
                               const std::function<at::Tensor(const at::Tensor &)> &change) {
  if (value.isTensor()) return change(value.toTensor());
  if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
  c10::impl::GenericList list(value.toList().elementType());
  for (const c10::IValue &item : value.toListRef()) list.push_back(map_tensors(item, change));
  return list;
}

/* Whether the result depends on every element, so that an uninitialised one is a mistake. A mask
 * may choose among them. */
inline bool uses_every_element(const Operator &op, c10::ArrayRef<c10::IValue> arguments) {
  const std::string &name = op.schema().name();
  for (const c10::IValue &value : arguments)
    if (value.isTensor() && value.toTensor().defined() && value.toTensor().dtype() == c10::kBool)
      return false;
  return op.hasTag(at::Tag::pointwise) || op.hasTag(at::Tag::data_dependent_output) ||
         name == "aten::mm" || name == "aten::bmm" || name == "aten::sum" || name == "aten::mean" ||
         name == "aten::max" || name == "aten::min";
}

/* CUDA's operators take scalars, indices and some lengths from the host, and nothing else. */
inline void check_device(const Operator &op, const c10::IValue &value, const at::Tensor &tensor) {
  TORCH_CHECK(tensor.is_cuda() || !tensor.dim() || value.isOptionalTensorList() ||
                  op.schema().name().find("ctc_loss") != std::string::npos,
              "Expected all tensors to be on the same device, but found at least two devices, "
              "cuda:0 and cpu! (in ",
              op.schema().name(), ")");
}

inline void run_on_host(const Operator &op, Stack *stack) {
  const c10::FunctionSchema &schema = op.schema();
  const size_t count = schema.arguments().size(), first = stack->size() - count;
  const TensorUse read =
      uses_every_element(op, torch::jit::last(*stack, count)) ? TENSOR_READ : TENSOR_READ_IN_PART;
  Twins twins;
  Accesses accesses;
  std::vector<at::Tensor> written;
  for (size_t i = 0; i < count; i++) {
    const c10::Argument &argument = schema.arguments()[i];
    const bool is_written = argument.alias_info() && argument.alias_info()->isWrite();
    c10::IValue &value = (*stack)[first + i];
    if (value.isDevice()) value = (checked(value.toDevice()), c10::Device(c10::kCPU));
    value = map_tensors(value, [&](const at::Tensor &tensor) {
      if (!tensor.defined()) return tensor;
      check_device(op, value, tensor);
      if (!is_written || (read == TENSOR_READ && !argument.is_out())) accesses.add(tensor, read);
      if (is_written) written.push_back(tensor);
      return twins.on_host(tensor);
    });
  }
  C10_CUDA_CHECK(cuemu_python_await_stream(current_stream));
  op.redispatchBoxed(cpu_key, stack);
  for (const at::Tensor &tensor : written) {
    twins.follow_resizing(tensor);
    accesses.add(tensor, TENSOR_WRITTEN);
  }
  for (size_t i = first; i < stack->size(); i++)
    (*stack)[i] = map_tensors(
        (*stack)[i], [&](const at::Tensor &result) { return twins.on_device(result, accesses); });
  accesses.report(schema.name().c_str());
  if (op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape))
    c10::cuda::stream_synchronize(current_stream);
}

} // namespace cuemu
