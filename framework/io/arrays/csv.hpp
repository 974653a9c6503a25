#pragma once

#include <nef/array_file.hpp>

#include <string>

namespace nef {

/// Parses the contents of a CSV file. Returns a matrix, or a vector if there is only one row or
/// column. Throws ModelError, whose location has at most a line number.
Array parse_csv(std::string bytes, const CsvOptions& options);

} // namespace nef
