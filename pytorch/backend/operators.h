/* operators.h: gives PyTorch's operators their kernels for CUDA tensors. */
#pragma once
#include "on_host.h"
#include <ATen/EmptyTensor.h>
#include <torch/library.h>

namespace cuemu {

inline const c10::DispatchKeySet cuda_key(c10::DispatchKey::CUDA);

/* These two write nothing, so the memory is uninitialised to the checks. */
inline void empty(const Operator &, Stack *stack) {
  auto given = torch::jit::pop(*stack, 6);
  checked(given[3].toOptional<c10::Device>().value_or(the_device));
  stack->emplace_back(
      at::detail::empty_generic(given[0].toIntVector(), device_allocator(), cuda_key,
                                c10::dtype_or_default(given[1].toOptional<c10::ScalarType>()),
                                given[5].toOptional<c10::MemoryFormat>()));
}

inline void empty_strided(const Operator &, Stack *stack) {
  auto given = torch::jit::pop(*stack, 6);
  checked(given[4].toOptional<c10::Device>().value_or(the_device));
  stack->emplace_back(at::detail::empty_strided_generic(
      given[0].toIntVector(), given[1].toIntVector(), device_allocator(), cuda_key,
      c10::dtype_or_default(given[2].toOptional<c10::ScalarType>())));
}

inline bool is_plain_copy(const at::Tensor &to, const at::Tensor &from) {
  return to.is_cuda() && from.is_cuda() && to.dtype() == from.dtype() &&
         to.sizes() == from.sizes() && to.is_contiguous() && from.is_contiguous() &&
         to.is_conj() == from.is_conj() && to.is_neg() == from.is_neg() &&
         !to.storage().is_alias_of(from.storage());
}

/* Within the device, an uninitialised value may be copied. A plain copy keeps it so. */
inline void copy(const Operator &op, Stack *stack) {
  auto given = torch::jit::pop(*stack, 3);
  const at::Tensor &to = given[0].toTensor(), &from = given[1].toTensor();
  if (is_plain_copy(to, from)) {
    device_allocator()->copy_data(to.mutable_data_ptr(), from.const_data_ptr(), to.nbytes());
  } else {
    Twins twins;
    Accesses accesses;
    Stack on_host = {twins.on_host(to), twins.on_host(from), false};
    C10_CUDA_CHECK(cuemu_python_await_stream(current_stream));
    op.redispatchBoxed(cpu_key, &on_host);
    accesses.add(from, to.is_cuda() ? TENSOR_READ_IN_PART : TENSOR_READ);
    accesses.add(to, TENSOR_WRITTEN);
    accesses.report(op.schema().name().c_str());
  }
  if (to.is_cuda() != from.is_cuda() && !given[2].toBool())
    c10::cuda::stream_synchronize(current_stream);
  stack->emplace_back(to);
}

/* The CPU's kernel for a view touches no element, and keeps the tensor's device. */
inline void run_in_place(const Operator &op, Stack *stack) { op.redispatchBoxed(cpu_key, stack); }

/* The CPU's kernel copies the old contents if the storage has to grow. */
inline void resize(const Operator &op, Stack *stack) {
  const c10::Storage storage =
      torch::jit::peek(*stack, 0, op.schema().arguments().size()).toTensor().storage();
  const size_t old_bytes = storage.nbytes();
  C10_CUDA_CHECK(cuemu_python_await_stream(current_stream));
  run_in_place(op, stack);
  Accesses accesses;
  if (storage.nbytes() > old_bytes) accesses.add_write(storage.data(), old_bytes);
  accesses.report(op.schema().name().c_str());
}

/* Memory is freed only when all streams are through with it. */
inline void record_stream(const Operator &, Stack *stack) { torch::jit::drop(*stack, 2); }

/* Only CUDA's kernel can give floats for halves. */
inline void softmax(const Operator &op, Stack *stack) {
  c10::IValue &input = torch::jit::peek(*stack, 0, 3), &widens = torch::jit::peek(*stack, 2, 3);
  if (widens.toBool()) input = input.toTensor().to(c10::kFloat);
  widens = false;
  run_on_host(op, stack);
}

/* PyTorch's companion packages have CPU builds too. An extension's own operator must have a kernel
 * for CUDA, as it must on a GPU. */
inline void fall_back(const Operator &op, Stack *stack) {
  const std::string &name = op.schema().name();
  const auto package = op.operator_name().getNamespace();
  if ((package == "torchvision" || package == "torchaudio") &&
      op.hasKernelForDispatchKey(c10::DispatchKey::CPU))
    return run_on_host(op, stack);
  TORCH_CHECK_NOT_IMPLEMENTED(package != "aten", "cuemu does not support ", name,
                              ": it has none of PyTorch's CUDA kernels, and runs only the "
                              "operators that have one for the CPU");
  TORCH_CHECK_NOT_IMPLEMENTED(
      false, "Could not run '", name,
      "' with arguments from the 'CUDA' backend: it has no kernel for them");
}

inline bool makes_view(const c10::FunctionSchema &schema) {
  const c10::AliasInfo *alias =
      schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
  return alias && !alias->isWrite();
}

/* Nothing for an operator that PyTorch composes of others. */
inline std::optional<torch::CppFunction> kernel_for(const Operator &op) {
  using Function = torch::CppFunction;
  const std::string &name = op.schema().name(), &overload = op.schema().overload_name();
  if (name == "aten::copy_" && overload.empty()) return Function::makeFromBoxedFunction<copy>();
  if (name == "aten::record_stream") return Function::makeFromBoxedFunction<record_stream>();
  /* These would choose among kernels that only CUDA has. */
  if ((name == "aten::convolution" || name == "aten::convolution_backward") && overload.empty())
    return Function::makeFromBoxedFunction<run_on_host>();
  if (!op.hasKernelForDispatchKey(c10::DispatchKey::CPU)) return {};
  if (name == "aten::empty") return Function::makeFromBoxedFunction<empty>();
  if (name == "aten::empty_strided") return Function::makeFromBoxedFunction<empty_strided>();
  if ((name == "aten::_softmax" || name == "aten::_log_softmax") && overload.empty())
    return Function::makeFromBoxedFunction<softmax>();
  if (name == "aten::resize_") return Function::makeFromBoxedFunction<resize>();
  if (name == "aten::set_" || name == "aten::is_set_to" || makes_view(op.schema()))
    return Function::makeFromBoxedFunction<run_in_place>();
  return Function::makeFromBoxedFunction<run_on_host>();
}

inline void register_operators() {
  using torch::Library;
  auto *aten = new Library(Library::IMPL, "aten", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  c10::Dispatcher &dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName &name : dispatcher.getAllOpNames()) {
    std::optional<Operator> op = dispatcher.findSchema(name);
    if (!op || name.getNamespace() != "aten" || op->hasKernelForDispatchKey(c10::DispatchKey::CUDA))
      continue;
    if (auto kernel = kernel_for(*op)) aten->impl(c10::toString(name).c_str(), std::move(*kernel));
  }
  auto *others = new Library(Library::IMPL, "_", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  others->fallback(torch::CppFunction::makeFromBoxedFunction<fall_back>());
}

} // namespace cuemu
