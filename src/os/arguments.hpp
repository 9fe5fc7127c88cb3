#pragma once

#include <string>
#include <vector>

// What ldwhy was started with.
namespace ldwhy {

// From those of main: in UTF-8, and without the program's name.
std::vector<std::string> own_arguments(int count, char** words);

// NAME=VALUE with the name as ldwhy looks it up. Windows ignores its case, so there `Path` becomes PATH.
std::string with_usual_name(std::string setting);

// NAME=VALUE replaces that name's entry, and a bare NAME removes it.
inline void apply_setting(std::vector<std::string>& environment, const std::string& setting) {
  const std::string start = setting.substr(0, setting.find('=')) + '=';
  std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(start); });
  if (setting.starts_with(start)) environment.push_back(setting);
}

}  // namespace ldwhy
