#pragma once

#include <map>

#include "loader/variables.hpp"
#include "support/text.hpp"

// The conditions by which Python source and a requirement's marker tell one platform from another.
namespace ldwhy {

struct PythonValue {
  enum class Kind : uint8_t {
    Unknown,
    None,
    Truth,  // Its text is empty for False.
    String,
    Numeral,         // Or a tuple of numbers, with dots between them.
    StartOfNumeral,  // The 3.11 of a release whose last part is not known.
    List,
    Library,  // The path of one that the file goes on to open, and which is therefore there.
  };
  Kind kind = Kind::Unknown;
  std::string text{};
  Strings items{};

  std::optional<bool> truth() const;
};

class FileTree;

// What is left empty is not known.
struct PythonPlatform {
  std::string version{};  // "3.11".
  std::string machine{};  // As uname has it.
  const Variables* variables = nullptr;
  const FileTree* files = nullptr;
  bool is_pypy = false;
  bool is_windows = false;  // Otherwise Linux.
};

// By name as written: `sys.platform`, `platform.system()`, `sys_platform`.
using PythonNames = std::map<std::string, PythonValue, std::less<>>;

// Unknown for whatever depends on more than the platform and `names`, or is not understood.
PythonValue evaluate_python(std::string_view expression, const PythonPlatform& platform,
                            const PythonNames& names = {});

}  // namespace ldwhy
