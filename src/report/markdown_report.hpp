#pragma once

#include "findings/finding.hpp"

namespace ldwhy {

// For a bug report on a site that renders CommonMark or GitHub's dialect.
std::string render_markdown(const Report& report);

// `text` is printable lines, each with its newline.
std::string markdown_code_block(std::string_view text, std::string_view language = "text");

}  // namespace ldwhy
