#include "python/logical_lines.hpp"

namespace ldwhy {

std::vector<PythonStatement> logical_lines(std::string_view source) {
  std::vector<PythonStatement> lines(1);
  int brackets = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    PythonStatement& line = lines.back();
    if (c == '#') {
      at = std::min(source.find('\n', at), source.size()) - 1;
    } else if (c == '\\') {
      at = std::min(source.find('\n', at), source.size());
    } else if (c == '"' || c == '\'') {
      const std::string quote(source.substr(at, 3) == std::string(3, c) ? 3 : 1, c);
      const size_t start = at += quote.size();
      while (at < source.size() && (source[at] != c || source.substr(at, quote.size()) != quote))
        at += source[at] == '\\' ? 2 : 1;
      line.strings.push_back(source.substr(start, quote.size() == 1 ? at - start : 0));
      line.code += '"';
      at += quote.size() - 1;
    } else if (c != '\n' && c != '\r') {
      brackets += nesting_change(c);
      line.code += c;
    } else if (brackets > 0) {
      line.code += ' ';
    } else if (trim(line.code).empty()) {
      line.code.clear();
    } else {
      lines.emplace_back();
    }
  }
  return lines;
}

}  // namespace ldwhy
