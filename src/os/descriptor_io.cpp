#include "os/descriptor_io.hpp"

#include <cerrno>

namespace ldwhy {

IoResult<std::string> read_to_end(int descriptor, size_t most) {
  std::string text;
  while (text.size() <= most) {
    if (!read_more(descriptor, text)) return {std::move(text), errno};
  }
  return {std::move(text)};
}

}  // namespace ldwhy
