#pragma once

#include "findings/finding.hpp"
#include "inventory/inventory.hpp"
#include "linker/simulate.hpp"

namespace ldwhy::linking {

// What holds for every link of one run of ldwhy.
class LinkTools {
 public:
  LinkTools(const Inventory& known, ToolSettings settings);

  const Inventory& inventory;
  const InputFiles& cache;
  Toolchain toolchain;
  LinkEnvironment environment;
};

struct LinkSettings {
  bool audit = false;
  bool is_for_python = false;             // The interpreter will open the output, whatever it is called.
  std::string host{};                     // A program that will open the output, and so may define symbols.
  std::string build_tree{};               // The top of the tree that the link is a step of.
  std::vector<std::string> outputs{};     // What the other steps there make.
  std::string embedded{};                 // An archive of which any member may be wanted.
  std::vector<std::string> pc_folders{};  // Where pkg-config looks.
  bool prefers_archives = false;
};

// Replaces `length` words of the command, from `position` on.
struct Change {
  size_t position = 0;
  size_t length = 0;
  std::vector<std::string> words{};
};

struct Diagnosis {
  Finding finding;
  std::vector<Change> changes{};  // The cure, if the command alone can cure it.
  // The library at fault, and if it is underlinked the flags that it lacks.
  std::string user{};
  std::vector<std::string> added{};
  bool leaves_symbols_open = false;    // Rightly, so the link cannot have -z defs.
  bool is_for_want_of_linker = false;  // A doubt that the real linker's answer ends.
};
using Diagnoses = std::vector<Diagnosis>;

inline bool is_error(const Diagnosis& diagnosis) { return diagnosis.finding.severity == Severity::Error; }
bool has_code(const LinkTrace& trace, ObjectFile::Code code);

using Names = std::vector<std::string_view>;
using References = std::vector<OpenReference>;

// What every cause may ask about one link.
class LinkInquiry {
 public:
  LinkInquiry(const LinkTools& tools, const LinkSettings& link_settings, const LinkTrace& link_trace)
      : inventory(tools.inventory),
        cache(tools.cache),
        environment(tools.environment),
        files(tools.cache.files),
        settings(link_settings),
        trace(link_trace) {}

  const Inventory& inventory;
  const InputFiles& cache;
  const LinkEnvironment& environment;
  const FileTree& files;
  const LinkSettings& settings;
  const LinkTrace& trace;

  std::string output_path() const { return trace.command.locate(trace.line().output); }
  std::string output_name() const;
  // `root` tells faults of one cause apart.
  Finding finding(Cause cause, std::string message, std::string_view root) const;
  // The path as shown, with its package if it has one.
  std::string describe(const std::string& path) const;
  // The word of the command that brings this input in, or else its file's name.
  std::string spelling(const Input& input) const;
  // The input that the command names, where `input` comes from a script.
  const Input& named_input(const Input& input) const;
  bool is_fully_static() const;
};

// "a.o", or "topo.o of libtopo.a".
std::string name_of(const Unit* unit);
// The archive of a member, and otherwise the file itself.
std::string file_name_of(const Unit* unit);
// Each once, in order.
Names symbols_of(const References& references);
// "udev_new" for one, and "5 symbols" for more.
std::string mention(const Names& symbols);
// Lists the symbols, and says who uses them.
void add_users(const References& references, Finding& finding);
// Removes the references to these symbols, and returns them.
References take_references(References& references, const Names& symbols);
bool is_system_folder(std::string_view real_path);

}  // namespace ldwhy::linking
