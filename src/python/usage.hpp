#pragma once

#include <map>

#include "files/file_tree.hpp"
#include "python/source.hpp"

namespace ldwhy {

// Whether a package's Python source needs a native file in order to be imported.
struct Usage {
  enum class Kind : uint8_t {
    Unmentioned,
    OnRequest,  // Only in functions that no import calls, or under a `try` that gets over a failure.
    OnImport,
  };
  Kind kind = Kind::Unmentioned;
  Strings importers{};  // The source files of the public modules whose import needs it.

  void merge(const Usage& other);
};

// dgl.sparse for dgl/sparse/__init__.py below `root`.
std::string module_at(const std::string& root, const std::string& path);

// The source of one package, read as far as the questions require. For one thread.
class PackageSource {
 public:
  // `paths` are all its files, and `roots` the folders that their modules are named from.
  PackageSource(const FileTree& files, const Strings& paths, Strings roots);

  // Of an extension module or a library, by the names that it can go by.
  Usage usage_of(const std::string& path) const;
  // Of any file whose name is computed from this start.
  Usage usage_of_prefix(std::string_view start) const;
  // Whether a file that uses ctypes names the library, and so may look for it in places of its own.
  bool opens_by_name(std::string_view library) const;

 private:
  struct Line {
    PythonStatement statement;
    std::string function;  // The outermost.
    bool is_guarded = false;
  };
  struct File {
    std::string path;
    FileContent content;
    mutable std::optional<std::vector<Line>> lines{};
  };
  using Test = std::function<bool(const Line&)>;

  std::string module_of(const std::string& path) const;
  Usage usage_by_name(std::string_view name, bool is_tagged) const;
  static std::vector<Line> lines_of(std::string_view source);
  // `source` is the function whose result is the file's path, if that is how the line comes by it.
  Usage search(std::string_view word, const Test& mentions, Strings& followed,
               std::string_view source = "") const;
  Usage follow(const File& file, const Line& line, std::string_view source, Strings& followed) const;
  // For a line that only tests the path or keeps it in a variable. Nothing for any other.
  std::optional<Usage> follow_in_function(const File& file, const Line& line, std::string_view source,
                                          Strings& followed) const;

  std::vector<File> files_;
  Strings roots_;
  mutable std::map<std::pair<std::string, bool>, Usage> usages_;
};

}  // namespace ldwhy
