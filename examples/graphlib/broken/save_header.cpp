// The third fault. dmlc writes an enum as raw memory, and only where memory has the file's byte order.
// On s390x this file does not compile.
#include <dmlc/memory_io.h>

#include <cstdint>
#include <iostream>
#include <string>

enum class GraphType : std::uint64_t { kImmutable = 1, kHeterogeneous = 2 };

// Prints the first 32 bytes of a file that holds no graph.
int main() {
  std::string bytes;
  dmlc::MemoryStringStream memory(&bytes);
  dmlc::Stream& out = memory;
  out.Write(std::uint64_t{0xDD2E4FF046B4A13F});
  out.Write(std::uint64_t{2});
  out.Write(GraphType::kHeterogeneous);
  out.Write(std::uint64_t{0});
  std::cout << bytes;
}
