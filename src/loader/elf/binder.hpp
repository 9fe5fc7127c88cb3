#pragma once

#include <unordered_map>

#include "loader/elf/static_tls.hpp"

namespace ldwhy {

// The last phase of a load: relocation, as far as it looks up symbols or can fail.
class Binder {
 public:
  // Made once the start-up objects are mapped.
  Binder(ElfProcess& process, bool records_bindings);

  // In the order given.
  void relocate(const Scope& objects, bool lazy);
  // Makes the first call of every function that was left for later, with the scopes as they are now.
  void call_deferred_functions();

 private:
  struct Answer {
    const LoadedObject* definer = nullptr;
    uint32_t index = 0;
    std::optional<FaultKind> abort{};  // The loader gave up at `definer`.
  };
  struct Deferred {
    const LoadedObject* user;
    Reference reference;
  };

  void bind_all(const LoadedObject& user, bool lazy);
  bool order_can_cause_failure(const LoadedObject& user) const;
  void bind(const LoadedObject& user, const Reference& reference, Effect on_failure);
  bool may_wait(const Reference& reference) const;

  std::optional<uint32_t> ask(const LoadedObject& library, const Wanted& wanted);
  Answer search_scopes(const LoadedObject& user, const Wanted& wanted);
  Answer look_up(const LoadedObject& user, const Reference& reference, const Wanted& wanted);
  bool is_copied_into_program(const Answer& answer) const;
  void check_program_reference(const LoadedObject& user, const Reference& reference, const Answer& answer);
  void take_static_tls(const LoadedObject& user, const Reference& reference, const LoadedObject& definer);
  Fault& report(FaultKind kind, Effect effect, const LoadedObject& user, const Reference& reference,
                const LoadedObject* other);
  void report_damage(const LoadedObject& object, const char* what);

  ElfProcess& process_;
  const LoaderProfile& profile_;
  bool records_bindings_;
  bool prefers_strong_definitions_;
  StaticTls static_tls_;
  std::vector<Deferred> deferred_;
  std::unordered_map<std::string_view, Answer> unique_definitions_;
  ObjectSet damaged_;
  ObjectSet without_static_tls_;
};

}  // namespace ldwhy
