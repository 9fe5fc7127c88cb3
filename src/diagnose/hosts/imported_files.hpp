#pragma once

#include <set>

#include "diagnose/hosts/rules.hpp"

namespace ldwhy {

// All that the imports of any package of an environment may load, as far as they have been followed.
// Following a package's imports in their order costs as much as all that it requires. Where many files are
// broken, this shows for most of them that no order could help. Safe to share between threads.
class ImportedFiles {
 public:
  ImportedFiles(const HostKnowledge& knowledge, PythonEnvironment environment, const std::string& path);

  // False only if nothing that the import of the subject's package loads has a library or symbol that it
  // lacks.
  bool may_supply(const Subject& subject, const Lack& lack);

 private:
  void add_imports_around(const std::string& path);

  const HostKnowledge& knowledge_;
  PythonEnvironment environment_;
  std::mutex mutex_;
  size_t questions_ = 0;
  PythonImports::Survey survey_;
  std::unordered_set<const Binary*> binaries_;
  std::map<std::string, std::set<const Binary*>, std::less<>> by_name_;
};

}  // namespace ldwhy
