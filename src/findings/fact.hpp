#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "inventory/package.hpp"
#include "loader/rejection.hpp"
#include "support/text.hpp"

// Facts and remedies are values: a kind, and typed arguments. facts/ declares the kinds, and report/words/
// holds a sentence for each. Names and paths stay raw bytes until a report format makes them safe.
namespace ldwhy {

class Fact;
using Facts = std::vector<Fact>;
using Text = std::string_view;  // A name, a version or an option; never a sentence.
using Number = uint64_t;
using Owner = std::optional<Package>;

struct File {
  File(std::string_view shown_path, Owner package = {}) : path(shown_path), owner(std::move(package)) {}
  File(std::string shown_path) : path(std::move(shown_path)) {}
  File(const char* shown_path) : path(shown_path) {}
  std::string path;  // Empty for a program that is only supposed.
  Owner owner;
  bool operator==(const File&) const = default;
};

struct Symbols {
  Symbols(std::string_view name, size_t how_many = 1) : first(name), count(how_many) {}
  std::string first;
  size_t count;
  bool operator==(const Symbols&) const = default;
};

using FactArgument = std::variant<std::string, Number, Strings, Owner, File, Symbols, Rejection, Facts>;

// What following a remedy takes. Users' scripts rely on the names.
enum class RemedyKind : uint8_t {
  Install,
  Configure,
  ChangeSystem,
  Investigate,
  Rebuild,
  EditSource,
  EditBinary
};

struct Wording;  // Only report/ can look inside.

struct FactKind {
  const Wording* wording;
  std::string_view parameters;
  RemedyKind remedy{};
};

class Fact {
 public:
  Fact() = default;
  explicit Fact(const FactKind& kind);
  Fact(const FactKind& kind, std::vector<FactArgument> arguments);

  explicit operator bool() const { return kind_; }
  bool is(const FactKind& kind) const { return kind_ == &kind; }
  const FactKind& kind() const { return *kind_; }
  const std::vector<FactArgument>& arguments() const { return *arguments_; }
  bool operator==(const Fact& other) const;

 private:
  template <class Signature>
  friend struct Declared;
  void add(Text text);
  void add(Number number);
  void add(const Strings& names);
  void add(const Owner& owner);
  void add(const File& file);
  void add(const Symbols& symbols);
  void add(Rejection rejection);
  void add(const Fact& fact);
  void add(const Facts& facts);

  const FactKind* kind_ = nullptr;
  std::shared_ptr<std::vector<FactArgument>> arguments_;
};

struct Proposal;

struct Remedy {
  Fact advice{};
  std::string command{};  // Quoted for a shell, and never wrapped.
  // Holds the place of advice that is yet to be tried in the model. None is left once `diagnose` returns.
  std::shared_ptr<const Proposal> untried{};

  RemedyKind kind() const { return advice.kind().remedy; }
  Remedy run(std::string line) const { return {advice, std::move(line)}; }
  bool operator==(const Remedy&) const = default;
};
using Remedies = std::vector<Remedy>;

template <class Signature>
struct Declared;

template <class Result, class... Parameters>
struct Declared<Result(Parameters...)> : FactKind {
  Result operator()(const Parameters&... arguments) const {
    Fact fact(*this);
    (fact.add(arguments), ...);
    return Result{fact};
  }
};

// A kind that has no sentence does not link.
#define FACT(name, ...)                               \
  extern const Wording name##_wording;                \
  inline constexpr Declared<Fact(__VA_ARGS__)> name { \
    {                                                 \
      &name##_wording, #__VA_ARGS__                   \
    }                                                 \
  }
#define REMEDY(kind, name, ...)                         \
  extern const Wording name##_wording;                  \
  inline constexpr Declared<Remedy(__VA_ARGS__)> name { \
    {                                                   \
      &name##_wording, #__VA_ARGS__, RemedyKind::kind   \
    }                                                   \
  }

namespace fact {
FACT(quotation, Text line);  // What another program printed.
FACT(breaks_too, Strings files);
}  // namespace fact

}  // namespace ldwhy
