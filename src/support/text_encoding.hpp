#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// The text of a user's file. UTF-16 with its mark, which Windows PowerShell writes, becomes UTF-8.
// Throws UsageError, which starts with `name`, for other text with NUL bytes and for a mix of encodings.
std::string decoded_text(std::string_view bytes, std::string_view name);

}  // namespace ldwhy
