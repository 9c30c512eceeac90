// The parts of a workload file that are about tensors.
#pragma once

#include "host/record/workload/toml_table.hpp"
#include "host/record/workload/workload.hpp"

namespace opstamp {

std::vector<CoreRange> read_rectangles(const TomlValue& list, const Chip& chip);

TensorDeclaration read_tensor(const std::string& name, const TomlValue& table, const Chip& chip);

// For a step that has "inputs".
LibraryCall read_library_call(const TomlValue& step);

// For a step with kernels of its own.
void read_resources(const TomlValue& table, LaunchStep& step);

std::vector<std::string> read_names(const TomlValue& list);

}  // namespace opstamp
