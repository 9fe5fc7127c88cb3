#include "diagnose/elf/faults.hpp"
#include "findings/facts/advice.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_process.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// The weak references that compilers and their runtimes write.
bool is_toolchains_hook(std::string_view name) { return starts_with_any(name, {"_", "pthread_"}); }

// What the files say of whether the missing library supplied one symbol.
enum class Sign : uint8_t { Unused, Silent, Used };

bool stands_in_for_others(const LoadedObject& library) {
  return matches_any_glob("*stub* *dummy* *fake* *mock* *shim*", lowercase(name_of(library)));
}

// It does its work for the whole process, whether or not its user names a symbol of it.
bool replaces_allocator(std::string_view name) {
  return is_interposer(name) || matches_any_glob("*malloc* hoard efence duma *scudo*", library_stem(name));
}

// A name of one word has no prefix, and stands for itself.
std::string prefix_of(std::string_view symbol) {
  const std::string_view family = name_family(symbol);
  return lowercase(family.empty() ? symbol : family);
}

// libfoo_fast and libfoo2 may define foo_run as well as libfoo does.
bool shares_name(std::string_view symbol, std::string_view library) {
  constexpr size_t kShortestPart = 3;
  const std::string prefix = prefix_of(symbol);
  const std::string name = lowercase(link_name(library));
  return is_named_after(symbol, library) || has(tokens(name, "_-.0123456789"), prefix) ||
         (prefix.size() >= kShortestPart && contains(name, prefix));
}

// A template's instance, a vtable or a guard, of which any copy will do.
bool is_compilers_copy(const Symbol& definition, std::string_view name) {
  return definition.binding != STB_GLOBAL &&
         (name.starts_with("_ZT") || name.starts_with("_ZG") || contains(demangle_name_only(name), "<"));
}

// Of a runtime's names, programs may replace all but the reserved ones. Those leave out new and delete.
bool is_reserved(std::string_view name) {
  return name.starts_with('_') && !name.starts_with("_Zn") && !name.starts_with("_Zd");
}

// A copied variable has the size that the linker saw.
bool differs_in_size(const Symbol& own, const Reference& reference, const Symbol& definition) {
  return reference.kind == RelocationKind::Copy && own.size != definition.size;
}

class Search {
 public:
  Search(const LoadInquiry& inquiry, const Request& missing)
      : inquiry_(inquiry),
        missing_(missing),
        user_(*missing.requester),
        visible_(visible_to(user_)),
        stem_(library_stem(missing.name)) {
    const std::string start = (base_name(missing.name).starts_with("lib") ? "lib" : "") + stem_;
    for (const NearbyFile& file : inquiry.surroundings().starting_with(start)) {
      if (file.binary && file.binary->is_dynamic() && file.binary != user_.binary &&
          library_stem(*file.path) == stem_)
        other_releases_.push_back(file.binary);
    }
  }

  std::optional<HiddenUse> run() && {
    for (const LoadedObject* object : dependency_closure(user_)) {
      if (object != &user_ && is_toolchain_runtime(object->path)) continue;
      const auto own_scope = dependency_closure(*object);
      for (const Reference& reference : image_of(*object).references(ReferenceFilter::All).list) {
        if (reference.symbol != 0) consider(*object, own_scope, reference);
        if (found_ && !found_->is_far_fetched) return found_;
      }
    }
    return found_;
  }

 private:
  // Whether the loader comes to `library` before the missing one, which then cannot have overridden it.
  bool comes_first(const LoadedObject& library) const {
    const auto& requests = user_.requests;
    return &library == &inquiry_.process.program() ||
           std::ranges::find(requests, &library, &Request::object) < std::ranges::find(requests, &missing_);
  }

  bool is_in_other_release(std::string_view name) const {
    return std::ranges::any_of(other_releases_, [&](const Binary* image) { return exports(*image, name); });
  }

  Sign sign_of(const LoadedObject& object, const Reference& reference, const LoadedObject& definer,
               uint32_t index, bool is_linked_to_definer) const {
    const std::string_view name = dynamic_of(object).symbols.name_at(reference.symbol);
    const Symbol definition = dynamic_of(definer).symbols.at(index);
    const bool is_runtime = is_toolchain_runtime(definer.path);
    if (&definer == &inquiry_.process.program()) return Sign::Unused;
    if (&object != &user_ && (comes_first(definer) || is_linked_to_definer)) {
      const bool may_be_overridden = !comes_first(definer) && !is_compilers_copy(definition, name) &&
                                     library_stem(definer.path) != stem_;
      return may_be_overridden && is_in_other_release(name) ? Sign::Used : Sign::Unused;
    }
    if (library_stem(definer.path) == stem_ || stands_in_for_others(definer)) return Sign::Used;
    if (comes_first(definer)) return Sign::Unused;
    if (reference.weak && is_toolchains_hook(name)) return Sign::Unused;
    // Had the linker taken the symbol from here, it would have recorded the version.
    const Version* version = dynamic_of(definer).versions.of_symbol(index);
    if (&object == &user_ && version && !version->base && !inquiry_.process.is_musl()) return Sign::Used;
    if (is_runtime ? is_reserved(name) || &object != &user_ : is_compilers_copy(definition, name))
      return Sign::Unused;
    // A weak definition is there to be overridden.
    if ((definition.binding == STB_WEAK && !is_runtime) || shares_name(name, missing_.name) ||
        is_in_other_release(name) ||
        differs_in_size(dynamic_of(object).symbols.at(reference.symbol), reference, definition))
      return Sign::Used;
    if (is_named_after(name, definer.path) || name == library_stem(definer.path)) return Sign::Unused;
    if (!depends_directly(user_, definer)) return is_linked_to_definer ? Sign::Silent : Sign::Used;
    return other_releases_.empty() ? Sign::Silent : Sign::Unused;
  }

  void consider(const LoadedObject& object, const std::vector<const LoadedObject*>& own_scope,
                const Reference& reference) {
    const Symbol own = dynamic_of(object).symbols.at(reference.symbol);
    const Wanted wanted = wanted_by(dynamic_of(object), reference);
    const std::string_view name = wanted.name.text;
    const auto note = [&](bool is_hook, const std::string& definer, bool is_far_fetched) {
      if (!found_ || !is_far_fetched)
        found_ = {fact::may_have_supplied(name, object.path, is_hook, definer), is_far_fetched};
    };
    if (own.is_defined() && reference.kind != RelocationKind::Copy) {
      // A library that calls a function of its own has a hook, which one that is linked before it can fill.
      const bool is_hook =
          own.type == STT_FUNC && !name.starts_with('_') &&
          (own.binding == STB_WEAK || (library_stem(object.path) != stem_ && is_in_other_release(name)));
      if (is_hook && depends_directly(user_, object) && !comes_first(object)) note(true, "", false);
      return;
    }
    if (wanted.version || is_python_api(name)) return;
    for (const LoadedObject* definer : visible_) {
      const auto index = find_definition(dynamic_of(*definer), wanted, as_elf(inquiry_.process).profile());
      if (!index || definer == &object) continue;
      if (&object != &user_ && exports(image_of(user_), name)) return;
      const Sign sign = sign_of(object, reference, *definer, *index, has(own_scope, definer));
      // C++ forbids a second definition, and a framework's CUDA part is an addition to the rest.
      const bool is_far_fetched = sign == Sign::Silent && !is_toolchain_runtime(definer->path) &&
                                  (name_path(name).scope_depth() > 0 || contains(stem_, "cuda"));
      if (sign != Sign::Unused) note(false, definer->path, is_far_fetched);
      return;
    }
    // Any other weak reference is to an optional part.
    if (&object == &user_ && reference.weak && !is_toolchains_hook(name)) note(false, "", false);
  }

  const LoadInquiry& inquiry_;
  const Request& missing_;
  const LoadedObject& user_;
  std::vector<const LoadedObject*> visible_;
  std::string stem_;
  std::vector<const Binary*> other_releases_;
  std::optional<HiddenUse> found_;
};

}  // namespace

std::optional<HiddenUse> find_hidden_use(const LoadInquiry& inquiry, const Request& missing) try {
  if (replaces_allocator(missing.name)) return HiddenUse{fact::replaces_c_functions()};
  return Search(inquiry, missing).run();
} catch (const FormatError&) {
  return HiddenUse{fact::damage_hides_use()};
}

}  // namespace ldwhy
