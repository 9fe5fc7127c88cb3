#include "python/wheel_tags.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string_view windows_platform_tag(std::string_view machine) {
  if (machine == "x86-64") return "win_amd64";
  if (machine == "aarch64") return "win_arm64";
  return machine == "i386" ? "win32" : "";
}

InterpreterTag::InterpreterTag(std::string_view tag) {
  const auto parts = split(tag, "-");
  const std::string_view python = parts[0];
  const std::string_view abi = parts.back();
  if (python.size() < 4 || !starts_with_any(python, {"cp", "pp"})) return;
  has_abi_ = abi != "none";
  if (abi.starts_with("abi3")) stable_abi_ = abi;
  release_ = format("{}{}.{}{}", python.starts_with("pp") ? "pypy" : "", python[2], python.substr(3),
                    abi.starts_with("cp") && has(abi, 't') ? "t" : "");
}

bool InterpreterTag::admits(std::string_view release) const {
  if (is_for_any_python()) return true;
  if (stable_abi_.empty()) return release == release_ || (!has_abi_ && release == release_ + 't');
  return is_python_from(release, parse_number(split(release_, ".").back()).value_or(0)) &&
         release.ends_with('t') == stable_abi_.ends_with('t');
}

bool InterpreterTag::finds(const ModuleFile& file) const {
  if (file.is_for_one_interpreter()) return stable_abi_.empty() && file.release() == release_;
  if (release_.starts_with("pypy")) return false;
  if (file.tag.empty()) return true;
  if (file.stable_abi() == "abi3" && (release_.ends_with('t') || stable_abi_ == "abi3t")) return false;
  return file.tag == "abi3" || (file.is_tagged() && is_python_from(release_, kFirstWithAbi3t));
}

}  // namespace ldwhy
