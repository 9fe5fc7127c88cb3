#include "diagnose/hosts/imported_files.hpp"

namespace ldwhy {

ImportedFiles::ImportedFiles(const HostKnowledge& knowledge, PythonEnvironment environment,
                             const std::string& path)
    : knowledge_(knowledge),
      environment_(std::move(environment)),
      survey_(knowledge.imports, environment_, path) {}

void ImportedFiles::add_imports_around(const std::string& path) {
  for (const ImportStep& step : survey_.add(path)) {
    for (const Supplier& file : knowledge_.loaded_with(step.path, environment_.interpreter)) {
      binaries_.insert(file.binary);
      for (const std::string& name : file.names) by_name_[name].insert(file.binary);
    }
  }
}

bool ImportedFiles::may_supply(const Subject& subject, const Lack& lack) {
  // For a few files it is less work to follow the imports of each.
  constexpr size_t kFewQuestions = 64;
  const auto lock = lock_awake(mutex_);
  if (++questions_ <= kFewQuestions) return true;
  add_imports_around(subject.path);
  const auto is_answered_otherwise = [&](const Request& request) {
    const auto found = by_name_.find(request.name);
    return found != by_name_.end() &&
           (!request.object || found->second.size() > found->second.count(request.object->binary));
  };
  const auto defines_some = [&](const Binary* binary) { return lack.supplied_by(*binary) > 0; };
  return std::ranges::any_of(lack.process.requests, is_answered_otherwise) ||
         (survey_.has_global_steps() && std::ranges::any_of(binaries_, defines_some));
}

}  // namespace ldwhy
