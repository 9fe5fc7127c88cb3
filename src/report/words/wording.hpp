#pragma once

#include <stdexcept>

#include "findings/fact.hpp"

namespace ldwhy {

// Which of a kind's parameters the name at the start of `field` stands for.
constexpr size_t position_of(std::string_view field, std::string_view parameters) {
  const std::string_view name = field.substr(0, field.find_first_of(":?#=}"));
  for (size_t position = 0, start = 0; start < parameters.size(); ++position) {
    const std::string_view parameter = parameters.substr(start, parameters.find(',', start) - start);
    if (parameter.substr(parameter.rfind(' ') + 1) == name) return position;
    start += parameter.size() + 1;
  }
  throw std::logic_error("a sentence names a parameter that its fact lacks");
}

// A sentence, with fields that are checked as it is compiled. A backslash escapes a brace or a bar.
//   {x}  {x:style}    the argument; sentence.cpp has the styles of each type
//   {x?one|other}     whether it is true, or not empty; `|other` may be left out
//   {x#one|more}      by how many it holds
//   {x=a|b|c}         by its number, from 0
struct Wording {
  consteval Wording(const FactKind& kind, std::string_view sentence) : text(sentence) {
    for (size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
      if (at == 0 || text[at - 1] != '\\') position_of(text.substr(at + 1), kind.parameters);
    }
  }
  std::string_view text;
};

#define WORDS(name, sentence) constinit const Wording name##_wording(name, sentence)

}  // namespace ldwhy
