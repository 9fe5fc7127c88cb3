// A plugin built against headers in which a function of libtorch has another signature.
#include <string>

namespace c10 {
struct FunctionSchema;
}

namespace torch::jit {
// libtorch's takes a bool as well.
c10::FunctionSchema* parseSchema(const std::string& schema);
}  // namespace torch::jit

c10::FunctionSchema* register_operator() { return torch::jit::parseSchema("twice(Tensor x) -> Tensor"); }
