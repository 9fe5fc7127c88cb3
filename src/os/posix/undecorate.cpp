#include "os/undecorate.hpp"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace ldwhy {

std::string undecorate(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> text(llvm::microsoftDemangle(symbol, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : "";
}

}  // namespace ldwhy
