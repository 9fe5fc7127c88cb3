#pragma once

#include "doctor/sections.hpp"

namespace ldwhy {

// Markdown, from which the name of the user's home folder is taken out.
class BugReport {
 public:
  // `homes` are the spellings of the home folder.
  explicit BugReport(const std::vector<std::string>& homes);

  void add(const ReportSection& section);
  // `text` is printable lines.
  void add_text(const std::string& title, std::string_view text, bool is_folded = false);

  const std::string& markdown() const { return markdown_; }

 private:
  std::string without_home(std::string_view text) const;

  std::vector<std::string> homes_;
  std::string markdown_;
};

}  // namespace ldwhy
