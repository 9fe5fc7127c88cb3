#include "os/undecorate.hpp"

#include <windows.h>
// After windows.h, which it relies on.
#include <dbghelp.h>

#include <mutex>
#include <vector>

namespace ldwhy {

std::string undecorate(const std::string& symbol) {
  // Loaded at the first use, and never from the program's folder, which may be the user's downloads.
  static const auto function = [] {
    const HMODULE library = LoadLibraryExW(L"dbghelp.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
    const FARPROC address = library ? GetProcAddress(library, "UnDecorateSymbolName") : nullptr;
    return reinterpret_cast<decltype(&UnDecorateSymbolName)>(reinterpret_cast<void (*)()>(address));
  }();
  // dbghelp is for one thread at a time.
  static std::mutex mutex;
  static std::vector<char> text(1 << 16);
  const std::lock_guard lock(mutex);
  if (!function || !function(symbol.c_str(), text.data(), static_cast<DWORD>(text.size()), UNDNAME_COMPLETE))
    return "";
  // It hands back a name that it cannot read.
  return symbol == text.data() ? "" : text.data();
}

}  // namespace ldwhy
