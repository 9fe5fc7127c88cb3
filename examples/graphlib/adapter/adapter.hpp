// The adapter's entry points. They are plain C, so that the extension needs nothing of PyTorch's.
#pragma once

#include <cstdint>

extern "C" {

// A DLManagedTensor of `length` floats, or null.
[[gnu::visibility("default")]] void* graphlib_allocate(std::int64_t length);
[[gnu::visibility("default")]] void graphlib_release(void* tensor);
}
