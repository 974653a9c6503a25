#pragma once

#include <string_view>

// The CSS and JavaScript embedded in every page. CMake generates the definitions from
// assets.cpp.in.
namespace nef::report_assets {

std::string_view get_stylesheet();
std::string_view get_chart_library();
std::string_view get_script();

} // namespace nef::report_assets
