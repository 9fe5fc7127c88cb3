#pragma once

#include <map>

#include "support/text.hpp"

namespace ldwhy {

struct PcField {
  std::string name;   // As written; names compare without regard to case.
  std::string value;  // With its variables expanded.
  int line = 0;       // Where it starts.
};

// A pkg-config file. Lines that make no sense are passed over, as pkgconf does.
class PcFile {
 public:
  using Definitions = std::map<std::string, std::string, std::less<>>;

  // `directory` holds the file, and is the value of ${pcfiledir}. The file cannot change what is `given`.
  PcFile(std::string_view text, std::string_view directory, const Definitions& given = {});

  // A field may be repeated, and then its values add up.
  std::vector<PcField> fields(std::string_view name) const;

 private:
  std::vector<PcField> fields_;
};

// The value of Libs or Cflags, split with a shell's quoting rules.
Strings split_flags(std::string_view value);

struct PcRequirement {
  std::string name;
  std::string comparison{};  // Such as `>=`; empty if any version will do.
  std::string version{};

  bool accepts(std::string_view offered) const;
  std::string text() const { return comparison.empty() ? name : name + ' ' + comparison + ' ' + version; }
};

// The value of Requires or Provides.
std::vector<PcRequirement> parse_requirements(std::string_view value);

}  // namespace ldwhy
