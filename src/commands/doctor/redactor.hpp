#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ldwhy {

// Who runs ldwhy, and where. Each may have several spellings.
struct Identity {
  std::vector<std::string> homes{};
  std::vector<std::string> users{};
  std::vector<std::string> hosts{};

  static Identity of_this_process();
};

// Takes addresses, and the names of people and machines, out of text that will be posted in public.
class Redactor {
 public:
  explicit Redactor(const Identity& identity);

  // `text` is printable lines.
  std::string operator()(std::string_view text) const;

 private:
  struct Name {
    std::string text;
    std::string_view stand_in;
  };
  void add_name(std::string_view name, std::string_view stand_in);

  std::vector<std::string> homes_;
  std::vector<Name> names_;
};

// For the banner of a compiler or a driver, which may say who built it, where, and from which repository.
// Elsewhere an @ belongs to a symbol's version or a folder's name.
std::string without_accounts(std::string_view banner);

}  // namespace ldwhy
