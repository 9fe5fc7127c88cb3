#include "loader/binder.hpp"

#include <span>
#include <utility>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Whether a verdict needs only that something in scope defines it, and not which object does.
bool any_definition_will_do(const DynamicInfo& user, const Reference& reference) {
  if (reference.kind == RelocationKind::JumpSlot) return user.symbols.at(reference.symbol).value == 0;
  return reference.kind == RelocationKind::Address || reference.kind == RelocationKind::TlsDynamic;
}

bool scopes_hold(const LoadedObject& user, const Image* image) {
  return std::ranges::any_of(user.scopes, [&](const Scope* scope) {
    return std::ranges::find(*scope, image, &LoadedObject::image) != scope->end();
  });
}

// musl has only the 64-bit file interface, and from 1.2.4 answers to its glibc names in the loader alone.
std::string without_large_file_suffix(std::string_view name) {
  constexpr std::string_view kFunctions =
      " aio_cancel aio_error aio_fsync aio_read aio_return aio_suspend aio_write alphasort creat fallocate "
      "fgetpos"
      " fopen freopen fseeko fsetpos fstat fstatat fstatfs fstatvfs ftello ftruncate ftw getdents getrlimit "
      "glob"
      " globfree lio_listio lockf lseek lstat mkostemp mkostemps mkstemp mkstemps mmap nftw open openat"
      " posix_fadvise posix_fallocate pread preadv prlimit pwrite pwritev readdir readdir_r scandir sendfile"
      " setrlimit stat statfs statvfs tmpfile truncate versionsort __fxstat __fxstatat __lxstat __xstat ";
  const std::string plain = replace_all(name, "64", "");
  const bool suffixed = name == plain + "64" || name == "readdir64_r";
  return suffixed && contains(kFunctions, ' ' + plain + ' ') ? plain : "";
}

}  // namespace

Binder::Binder(Process& process, bool records_bindings)
    : process_(process),
      profile_(process.profile()),
      records_bindings_(records_bindings),
      prefers_strong_definitions_(!profile_.is_musl() && !process.secure &&
                                  process.system.settings.variables.is_set("LD_DYNAMIC_WEAK")),
      static_tls_(process) {}

void Binder::relocate(const LoadedObject& object, bool lazy) {
  try {
    bind_all(object, lazy && !object.dynamic().binds_now);
  } catch (const FormatError& error) {
    report_damage(object, error.what());
  }
}

void Binder::bind_all(const LoadedObject& user, bool lazy) {
  const References& references =
      user.image->references(records_bindings_ ? ReferenceFilter::All : ReferenceFilter::ThatCanFail);
  const bool lacks_resolvers = profile_.is_musl() && !references.unknown_type;
  if (const auto type = lacks_resolvers ? references.resolver_type : references.unknown_type) {
    process_.faults.push_back({.kind = FaultKind::UnknownRelocation, .object = &user, .number = *type});
  }
  const auto bind_or_defer = [&](const Reference& reference) {
    if (lazy && may_wait(reference)) {
      deferred_.push_back({&user, reference});
    } else {
      bind(user, reference, Effect::Fatal);
    }
  };
  if (records_bindings_ || order_can_cause_failure(user)) {
    std::ranges::for_each(references.list, bind_or_defer);
    return;
  }
  const auto providers = find_providers(user, references);
  for (const uint32_t position : providers->other_references) bind_or_defer(references.list[position]);
}

bool Binder::may_wait(const Reference& reference) const {
  if (profile_.is_musl()) return reference.kind == RelocationKind::JumpSlot || reference.uses_got;
  return reference.kind == RelocationKind::JumpSlot && reference.in_plt_table;
}

bool Binder::order_can_cause_failure(const LoadedObject& user) const {
  if (profile_.named_library_must_define) return !user.dynamic().versions.needed().empty();
  if (!profile_.asserts_on_unversioned_library) return false;
  std::string_view previous;
  return std::ranges::any_of(user.dynamic().versions.needed(), [&](const Version& version) {
    if (std::exchange(previous, version.file) == version.file) return false;
    const LoadedObject* library = process_.find_by_name(version.file);
    return library && !library->dynamic().versions.in_use();
  });
}

std::shared_ptr<const KnownProviders> Binder::find_providers(const LoadedObject& user,
                                                             const References& references) {
  auto known = process_.runtime->known_providers(*user.image);
  if (known &&
      std::ranges::all_of(known->images, [&](const Image* image) { return scopes_hold(user, image); })) {
    return known;
  }
  // Any order will do, so the object's own dependencies go first, and the last to answer moves to the front.
  std::vector<const LoadedObject*> candidates;
  for (const Request* request : user.requests) {
    if (request->object) candidates.push_back(request->object);
  }
  const size_t direct = candidates.size();
  for (const Scope* scope : user.scopes) {
    for (const LoadedObject* object : *scope) {
      if (!has(std::span(candidates).first(direct), object)) candidates.push_back(object);
    }
  }
  KnownProviders providers;
  for (uint32_t position = 0; position < references.list.size(); ++position) {
    const Reference& reference = references.list[position];
    if (!any_definition_will_do(user.dynamic(), reference)) {
      providers.other_references.push_back(position);
      continue;
    }
    if (reference.weak) continue;
    const Wanted wanted = wanted_by(user.dynamic(), reference);
    const auto provider = std::ranges::find_if(
        candidates, [&](const LoadedObject* library) { return ask(*library, wanted).has_value(); });
    if (provider == candidates.end()) {
      providers.other_references.push_back(position);
      continue;
    }
    add_once(providers.images, (*provider)->image);
    std::rotate(candidates.begin(), provider, provider + 1);
  }
  known = std::make_shared<const KnownProviders>(std::move(providers));
  process_.runtime->remember_providers(*user.image, known);
  return known;
}

void Binder::call_deferred_functions() {
  // A host's own unresolved functions are no fault of the library that it opens.
  std::vector<const LoadedObject*> relevant;
  const bool judges_a_library = process_.target != &process_.program();
  if (judges_a_library && process_.target) relevant = dependency_closure(*process_.target);
  for (const auto& [user, reference] : deferred_) {
    try {
      bind(*user, reference, !judges_a_library || has(relevant, user) ? Effect::FatalOnCall : Effect::Silent);
    } catch (const FormatError& error) {
      report_damage(*user, error.what());
    }
  }
  deferred_.clear();
}

void Binder::bind(const LoadedObject& user, const Reference& reference, Effect on_failure) {
  if (reference.symbol == 0) {
    take_static_tls(user, reference, user);
    return;
  }
  const Wanted wanted = wanted_by(user.dynamic(), reference);
  const Answer answer = look_up(user, reference, wanted);
  if (records_bindings_) {
    process_.bindings.push_back({&user, reference, answer.abort ? nullptr : answer.definer, answer.index});
  }
  if (answer.definer && !answer.abort) {
    take_static_tls(user, reference, *answer.definer);
    if (&user == &process_.program()) check_program_reference(user, reference, answer);
  } else if ((answer.abort || !reference.weak) && on_failure != Effect::Silent) {
    process_.faults.push_back({.kind = answer.abort.value_or(FaultKind::MissingSymbol),
                               .effect = on_failure,
                               .object = &user,
                               .other = answer.definer,
                               .version = profile_.is_musl() ? nullptr : wanted.version,
                               .symbol = reference.symbol});
  }
}

std::optional<uint32_t> Binder::ask(const LoadedObject& library, const Wanted& wanted) {
  try {
    return find_definition(library.dynamic(), wanted, profile_);
  } catch (const FormatError& error) {
    report_damage(library, error.what());
    return std::nullopt;
  }
}

Binder::Answer Binder::search_scopes(const LoadedObject& user, const Wanted& wanted) {
  Answer answer;
  const auto settles = [&](const LoadedObject* library) {
    if (wanted.kind == RelocationKind::Copy && library == &process_.program()) return false;
    const auto index = ask(*library, wanted);
    const auto is_named = [&] {
      return wanted.version && !wanted.version->file.empty() && library->answers_to(wanted.version->file);
    };
    if (!index) {
      if (!profile_.named_library_must_define || answer.definer || !is_named()) return false;
      answer = {library, 0, FaultKind::SymbolNotInNamedLibrary};
    } else if (profile_.asserts_on_unversioned_library && !library->dynamic().versions.in_use() &&
               is_named()) {
      answer = {library, *index, FaultKind::SymbolInUnversionedLibrary};
    } else if (prefers_strong_definitions_ && library->dynamic().symbols.at(*index).binding == STB_WEAK) {
      if (!answer.definer) answer = {library, *index};
      return false;
    } else {
      answer = {library, *index};
    }
    return true;
  };
  const bool symbolic = user.dynamic().symbolic && !user.deep_binding && !profile_.is_musl();
  if (symbolic && (settles(&user) || answer.definer)) return answer;
  for (const Scope* scope : user.scopes) {
    if (std::ranges::any_of(*scope, settles) || answer.definer) break;
  }
  return answer;
}

Binder::Answer Binder::look_up(const LoadedObject& user, const Reference& reference, const Wanted& wanted) {
  Answer answer = search_scopes(user, wanted);
  if (!answer.definer && profile_.drops_large_file_suffix) {
    const std::string plain = without_large_file_suffix(wanted.name.text);
    if (!plain.empty()) return search_scopes(user, {HashedName(plain)});
  }
  if (!answer.definer || answer.abort || profile_.is_musl()) return answer;

  if (answer.definer->dynamic().symbols.at(answer.index).binding == STB_GNU_UNIQUE) {
    const bool copies = reference.kind == RelocationKind::Copy;
    const Answer first =
        unique_definitions_.emplace(wanted.name.text, copies ? Answer{&user, reference.symbol} : answer)
            .first->second;
    if (!copies) answer = first;
  }
  const Symbol own = user.dynamic().symbols.at(reference.symbol);
  if (own.visibility == STV_PROTECTED && own.is_defined() && answer.definer != &user) {
    // Only a program's PLT stub, which stands for the function's address everywhere, gets past protection.
    const bool is_stub = !answer.definer->dynamic().symbols.at(answer.index).is_defined();
    if (!is_stub || search_scopes(user, {wanted.name, wanted.version}).definer != &user)
      return {&user, reference.symbol};
  }
  return answer;
}

void Binder::check_program_reference(const LoadedObject& user, const Reference& reference,
                                     const Answer& answer) {
  if (profile_.is_musl()) return;
  const Symbol slot = user.dynamic().symbols.at(reference.symbol);
  const Symbol definition = answer.definer->dynamic().symbols.at(answer.index);
  const auto report = [&](FaultKind kind, Effect effect) {
    process_.faults.push_back({.kind = kind,
                               .effect = effect,
                               .object = &user,
                               .other = answer.definer,
                               .symbol = reference.symbol});
  };
  const bool copies = reference.kind == RelocationKind::Copy;
  if (copies && definition.size > slot.size) report(FaultKind::CopyLargerThanSlot, Effect::Warning);
  const bool takes_stub_address =
      reference.kind == RelocationKind::JumpSlot && !slot.is_defined() && slot.value != 0;
  if (profile_.checks_protected_symbols && definition.visibility == STV_PROTECTED &&
      (copies || takes_stub_address)) {
    report(FaultKind::ProtectedSymbol,
           answer.definer->image->notes.needs_indirect_extern_access ? Effect::Fatal : Effect::Warning);
  }
}

void Binder::take_static_tls(const LoadedObject& user, const Reference& reference,
                             const LoadedObject& definer) {
  const bool required = reference.kind == RelocationKind::TlsInitialExec;
  if ((!required && reference.kind != RelocationKind::TlsDescriptor) || static_tls_.holds(definer)) return;
  if (const auto taken =
          static_tls_.place(definer, required ? StaticTls::Need::Required : StaticTls::Need::Optional)) {
    if (*taken) process_.static_tls_uses.push_back({&definer, *taken});
  } else if (required && without_static_tls_.insert(&definer).second) {
    process_.faults.push_back({.kind = FaultKind::StaticTls,
                               .object = &user,
                               .other = &definer,
                               .symbol = reference.symbol,
                               .number = static_tls_.free_bytes()});
  }
}

void Binder::report_damage(const LoadedObject& object, const char* what) {
  if (damaged_.insert(&object).second) {
    process_.faults.push_back({.kind = FaultKind::Damaged, .object = &object, .detail = what});
  }
}

}  // namespace ldwhy
