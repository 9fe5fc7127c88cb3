#include "adapter.hpp"

#include <ATen/DLConvertor.h>
#include <ATen/ops/empty.h>

void* graphlib_allocate(std::int64_t length) {
  try {
    return at::toDLPack(at::empty({length}, at::kFloat));
  } catch (const std::exception&) {
    return nullptr;
  }
}

void graphlib_release(void* tensor) {
  auto* managed = static_cast<DLManagedTensor*>(tensor);
  managed->deleter(managed);
}
