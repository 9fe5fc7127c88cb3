#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ldwhy {

struct PcField {
  std::string name;   // As written; names compare without regard to case.
  std::string value;  // With its variables expanded.
  int line = 0;       // Where it starts.
};

// A pkg-config file. Lines that make no sense are passed over, as pkgconf does.
class PcFile {
 public:
  // `directory` holds the file, and is the value of ${pcfiledir}.
  PcFile(std::string_view text, std::string_view directory);

  // A field may be repeated, and then its values add up.
  std::vector<PcField> fields(std::string_view name) const;

 private:
  std::vector<PcField> fields_;
};

// The value of Libs or Cflags, split with a shell's quoting rules.
std::vector<std::string> split_flags(std::string_view value);
// The package names in the value of Requires, without their version constraints.
std::vector<std::string> required_packages(std::string_view value);

}  // namespace ldwhy
