#include "loader/windows/windows_process.hpp"

#include "knowledge/windows_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr const char* kNoModule = "error 126: The specified module could not be found.";
constexpr const char* kBadImage = "error 193: %1 is not a valid Win32 application.";

}  // namespace

bool WindowsProcess::is_of_windows(const LoadedObject& object) const {
  if (object.is_presumed) return true;
  if (system_folder.empty() || object.origin != system_folder) return false;
  return if_pe(*object.binary)->is_of_wine() || is_windows_library(base_name(object.path)) ||
         (object.first_request && object.first_request->taken.rule == Rule::ApiSet);
}

std::string WindowsProcess::error_line(const Fault& fault) const {
  if (fault.effect != Effect::Fatal || fault.kind == FaultKind::OlderRuntime) return "";
  if (fault.kind == FaultKind::MissingSymbol)
    return fault.symbol.text.starts_with('#') ? "error 182: The operating system cannot run %1."
                                              : "error 127: The specified procedure could not be found.";
  if (fault.kind != FaultKind::Library) return kBadImage;
  if (fault.request->rejected.empty()) return kNoModule;
  const Attempt& file = fault.request->rejected.back();
  if (file.rule == Rule::SideBySide && file.path.empty())
    return "error 14001: The application has failed to start because its side-by-side configuration is "
           "incorrect.";
  if (file.rejection == Rejection::NoPermission) return "error 5: Access is denied.";
  return file.binary ? kBadImage : kNoModule;
}

std::string WindowsProcess::loader_name() const {
  const PeBinary* kernel = windows.kernel();
  if (!kernel) return "Windows";
  if (kernel->is_of_wine()) return "wine";
  const std::string version = kernel->file_version();
  return std::string(trim(format("Windows {}", version.substr(0, version.rfind('.')))));
}

bool WindowsProcess::could_load(const Binary& binary) const {
  return vet_pe(binary, machine) == Rejection::None;
}

std::optional<Definition> WindowsProcess::would_bind(const Binary& binary, const Fault& fault) const {
  return binary.find_export(fault.symbol);
}

bool WindowsProcess::supplies(const LoadedObject& library, const LoadedObject& user) const {
  return has(user.requests, &library, &Request::object);
}

}  // namespace ldwhy
