#include "linker/steps.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

class InOrder {
 public:
  explicit InOrder(SymbolResolver& resolver) : resolver_(resolver), trace_(resolver.trace) {}

  void select() {
    resolver_.add_options();
    const std::deque<Input>& inputs = trace_.inputs;
    for (size_t start = 0, end = 0; start < inputs.size(); start = end) {
      const int group = inputs[start].named.mode.group;
      for (end = start + 1; group != 0 && end < inputs.size() && inputs[end].named.mode.group == group;)
        ++end;
      size_t demand = 0;
      do {
        demand = resolver_.demand();
        for (size_t i = start; i < end; ++i) read(inputs[i]);
      } while (group != 0 && demand != resolver_.demand());
    }
  }

 private:
  void read(const Input& input) {
    const InputFile& file = *input.file;
    if (file.kind == Kind::Object && input.named.kind != NamedInput::Kind::SymbolsOnly) {
      read_object(input);
    } else if (file.kind == Kind::Archive && input.named.mode.whole_archive) {
      resolver_.add_whole_archive(input);
    } else if (file.kind == Kind::Archive) {
      while (search_archive(input)) {
      }
    } else if (file.kind == Kind::Shared) {
      read_library(input);
    }
  }

  void read_object(const Input& input) {
    if (!input.named.mode.lazy) return resolver_.add_object(input);
    for (const ArchiveSymbol& symbol : input.file->index()) {
      const SymbolState* state = trace_.find(symbol.name);
      if (state && resolver_.is_wanted(*state)) return resolver_.add_object(input, state);
    }
  }

  // GNU ld also takes a member that gives a common symbol its initial value.
  bool initialises_common(const SymbolState& state, const Member& member) const {
    return member.object && std::ranges::any_of(member.object->symbols, [&](const LinkSymbol& symbol) {
             return symbol.name == state.name && symbol.kind == LinkSymbol::Kind::Defined && !symbol.weak &&
                    !symbol.is_function();
           });
  }

  bool search_archive(const Input& archive) {
    bool took_any = false;
    for (const auto& [name, offset] : archive.file->index()) {
      const SymbolState* state = trace_.find(name);
      if (!state) continue;
      const bool is_common = state->definer && state->definition->kind == LinkSymbol::Kind::Common &&
                             trace_.linker().family == LinkerProfile::Family::Bfd;
      if (resolver_.is_wanted(*state) ||
          (is_common && initialises_common(*state, archive.file->member_at(offset)))) {
        took_any |= resolver_.add_member(archive, archive.file->member_at(offset), state);
      }
    }
    return took_any;
  }

  // Whether the loader will bring it in anyway, for a library that is in the link.
  bool comes_with_others(std::string_view name, size_t end) const {
    for (size_t i = 0; i < end; ++i) {
      const Input& other = *seen_libraries_[i];
      if (other.file->image.dynamic->needs(name) &&
          (resolver_.find_library(other.needed_name()) || comes_with_others(other.needed_name(), i))) {
        return true;
      }
    }
    return false;
  }

  bool answers_a_reference(const Input& library) const {
    const bool serves_libraries = !comes_with_others(library.needed_name(), seen_libraries_.size());
    return std::ranges::any_of(library.file->dynamic_symbols(), [&](const LinkSymbol& symbol) {
      const SymbolState* state = symbol.is_defined() ? trace_.find(symbol.name) : nullptr;
      return state && !state->is_defined() && !state->is_hidden &&
             (state->strongly_by_object || (state->strongly_by_library && serves_libraries));
    });
  }

  void read_library(const Input& library) {
    const bool decides_now = trace_.linker().drops_libraries_at_once;
    if (!decides_now || !library.named.mode.as_needed || answers_a_reference(library)) {
      if (Unit* unit = resolver_.add_library(library)) unit->is_needed |= decides_now;
    }
    add_once(seen_libraries_, &library);
  }

  SymbolResolver& resolver_;
  const LinkTrace& trace_;
  std::vector<const Input*> seen_libraries_;
};

}  // namespace

void select_in_order(SymbolResolver& resolver) { InOrder(resolver).select(); }

}  // namespace ldwhy::linking
