#pragma once

#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"

namespace ldwhy {

// Markdown, all of which has passed through the redactor.
class BugReport {
 public:
  explicit BugReport(Redactor redact);

  void add(const ReportSection& section);
  // `text` is printable lines.
  void add_text(const std::string& title, std::string_view text, bool is_folded = false);

  const std::string& markdown() const { return markdown_; }

 private:
  Redactor redact_;
  std::string markdown_;
};

}  // namespace ldwhy
