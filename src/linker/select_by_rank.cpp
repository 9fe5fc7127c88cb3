#include "linker/steps.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

class ByRank {
 public:
  explicit ByRank(SymbolResolver& resolver) : resolver_(resolver), trace_(resolver.trace) {}

  void select() {
    for (const Input& input : trace_.inputs) read(input);
    for (size_t i = 0; i < files_.size(); ++i) rank_definitions(i);
    mark_live_files();
    resolver_.add_options();
    for (const File& file : files_) {
      if (!file.is_live) continue;
      const SymbolState* reason = file.pulled_for.empty() ? nullptr : &resolver_.state_of(file.pulled_for);
      if (file.member) {
        resolver_.add_member(*file.input, *file.member, reason);
      } else if (file.is_library()) {
        resolver_.add_library(*file.input)->is_needed = true;
      } else {
        resolver_.add_object(*file.input, reason);
      }
    }
  }

 private:
  struct File {
    const Input* input;
    const Member* member;
    const std::vector<LinkSymbol>* symbols;
    bool is_live;
    std::string_view pulled_for{};

    bool is_library() const { return input->file->kind == Kind::Shared; }
  };

  void read(const Input& input) {
    const InputFile& file = *input.file;
    const InputMode& mode = input.named.mode;
    if (file.kind == Kind::Object && input.named.kind != NamedInput::Kind::SymbolsOnly) {
      files_.push_back({&input, nullptr, &file.object->symbols, !mode.lazy});
    } else if (file.kind == Kind::Shared && library_names_.insert(input.needed_name()).second) {
      files_.push_back({&input, nullptr, &file.dynamic_symbols(), !mode.as_needed});
    } else if (file.kind == Kind::Archive && archive_paths_.insert(input.path).second) {
      for (const Member* member : file.members()) {
        if (member->object) files_.push_back({&input, member, &member->object->symbols, mode.whole_archive});
      }
    }
  }

  // The lower the better. Libraries and unused archive members rank alike, behind object files.
  void rank_definitions(size_t position) {
    const File& file = files_[position];
    const bool is_on_offer = file.is_library() || !file.is_live;
    for (const LinkSymbol& symbol : *file.symbols) {
      if (!symbol.is_defined()) continue;
      const int rank =
          symbol.kind == LinkSymbol::Kind::Common ? 4 + is_on_offer : 2 * is_on_offer + symbol.weak;
      const std::pair candidate(rank, position);
      auto& best = best_.try_emplace(symbol.name, candidate).first->second;
      best = std::min(best, candidate);
    }
  }

  void want(std::string_view name, bool by_library) {
    const auto found = best_.find(by_library ? without_version(name) : name);
    if (found == best_.end()) return;
    File& file = files_[found->second.second];
    if (file.is_live || (by_library && file.is_library() && !trace_.linker().libraries_keep_libraries))
      return;
    file.is_live = true;
    file.pulled_for = found->first;
    pending_.push_back(&file);
  }

  void mark_live_files() {
    for (const File& file : files_) {
      if (file.is_live) pending_.push_back(&file);
    }
    const LinkLine& line = trace_.line();
    for (const auto* names : {&line.wanted, &line.required}) {
      for (const std::string& name : *names) want(name, false);
    }
    want(line.entry, false);
    for (const std::string& name : line.wrapped) want("__wrap_" + name, false);
    while (!pending_.empty()) {
      const File& file = *pending_.back();
      pending_.pop_back();
      for (const LinkSymbol& symbol : *file.symbols) {
        if (symbol.is_defined() || (symbol.weak && !file.is_library())) continue;
        const bool is_real = symbol.name.starts_with("__real_") && has(line.wrapped, symbol.name.substr(7));
        want(is_real ? symbol.name.substr(7) : symbol.name, file.is_library());
      }
    }
  }

  SymbolResolver& resolver_;
  const LinkTrace& trace_;
  std::vector<File> files_;
  std::set<std::string> library_names_;
  std::set<std::string> archive_paths_;
  std::unordered_map<std::string_view, std::pair<int, size_t>> best_;
  std::vector<const File*> pending_;
};

}  // namespace

void select_by_rank(SymbolResolver& resolver) { ByRank(resolver).select(); }

}  // namespace ldwhy::linking
