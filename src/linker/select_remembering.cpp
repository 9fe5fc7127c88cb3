#include "linker/steps.hpp"

namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

// Each level takes a few hundred bytes of stack. Deeper chains of members are taken up afterwards.
constexpr size_t kDeepestChain = 2000;

class Remembering {
 public:
  explicit Remembering(SymbolResolver& resolver) : resolver_(resolver) {}

  void select() {
    resolver_.on_wanted = [this](SymbolState& symbol) { take(symbol); };
    resolver_.add_options();
    for (const Input& input : resolver_.trace.inputs) {
      read(input);
      while (!postponed_.empty()) {
        SymbolState* symbol = postponed_.back();
        postponed_.pop_back();
        take(*symbol);
      }
    }
    resolver_.on_wanted = nullptr;
  }

 private:
  struct Offer {
    const Input* input;
    uint64_t member_offset;
  };

  void read(const Input& input) {
    const InputFile& file = *input.file;
    if (file.kind == Kind::Shared) {
      resolver_.add_library(input);
    } else if (file.kind == Kind::Archive && input.named.mode.whole_archive) {
      resolver_.add_whole_archive(input);
    } else if (file.kind == Kind::Archive || (file.kind == Kind::Object && input.named.mode.lazy)) {
      for (const auto& [name, offset] : file.index()) offer(name, {&input, offset});
    } else if (file.kind == Kind::Object && input.named.kind != NamedInput::Kind::SymbolsOnly) {
      resolver_.add_object(input);
    }
  }

  void offer(std::string_view name, Offer offered) {
    SymbolState& symbol = resolver_.state_of(name);
    if (symbol.is_defined()) return;
    if (offers_.try_emplace(&symbol, offered).second && resolver_.is_wanted(symbol)) take(symbol);
  }

  void take(SymbolState& symbol) {
    const auto found = offers_.find(&symbol);
    if (found == offers_.end() || symbol.is_defined()) return;
    if (depth_ == kDeepestChain) return postponed_.push_back(&symbol);
    const Input* input = found->second.input;
    ++depth_;
    if (input->file->kind == Kind::Archive) {
      resolver_.add_member(*input, input->file->member_at(found->second.member_offset), &symbol);
    } else {
      resolver_.add_object(*input, &symbol);
    }
    --depth_;
  }

  SymbolResolver& resolver_;
  std::unordered_map<const SymbolState*, Offer> offers_;
  std::vector<SymbolState*> postponed_;
  size_t depth_ = 0;
};

}  // namespace

void select_remembering(SymbolResolver& resolver) { Remembering(resolver).select(); }

}  // namespace ldwhy::linking
