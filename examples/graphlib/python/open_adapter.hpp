#pragma once

#include <string>

#include "../adapter/adapter.hpp"

struct OpenedAdapter {
  decltype(graphlib_allocate)* allocate = nullptr;
  decltype(graphlib_release)* release = nullptr;
  std::string why_not;
};

OpenedAdapter open_adapter(const std::string& folder, const std::string& torch_version);
