// The flags of `opstamp shard`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <span>

#include "host/cli/commands.hpp"

namespace opstamp::cli {

inline void add_placement_flags(CLI::App& command, CLI::Option* spec, PlacementFlags& flags) {
  const auto add = [&](const char* flag, auto& text, const char* type, const std::string& help) {
    // The help would otherwise say "Excludes" on every line.
    return command.add_option(flag, text, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->each([=](const auto&) {
          if (spec->count() > 0) throw CLI::ValidationError("cannot be combined with --spec");
        });
  };
  const auto choice = [](std::span<const std::string_view> names) {
    return fmt::format("{} (default), {}", names.front(), fmt::join(names.subspan(1), ", "));
  };
  add("--shape", flags.shape, "AxB...", "The tensor's shape, ending in its height and width; [] is a scalar");
  add("--dtype", flags.dtype, "NAME", choice(kDataTypeNames));
  add("--layout", flags.layout, "NAME", choice(kLayoutNames));
  add("--tile", flags.tile, "HxW", "A tile's height and width (default 32x32)");
  add("--scheme", flags.scheme, "NAME", choice(kSchemeNames));
  add("--grid", flags.grid, "XxY", "That many cores across and down, from (0,0) (default 1x1)");
  add("--rectangle", flags.rectangles, "X0,Y0,X1,Y1",
      "Cores between two corners, after those of --grid; repeats");
  add("--orientation", flags.orientation, "NAME", "The order of cores: " + choice(kOrientationNames));
  add("--shard-shape", flags.shard_shape, "AxB...",
      "In elements: nd needs it; height, width and block take it");
  add("--shard-align", flags.shard_align, "NAME", "How nd rounds its shard up: " + choice(kShardAlignNames));
  add("--distribution", flags.distribution, "NAME", "How nd deals its shards: " + choice(kDistributionNames));
  add("--dims", flags.dims, "D,D...", "For across and across_except; -1 is the last dimension");
  add("--memory-alignment", flags.memory_alignment, "N", "Pages start at multiples of N bytes (default 16)");
  add("--element", flags.elements, "I,J...", "Say where this element is; repeats");
}

inline CLI::App* add_shard(CLI::App& app, ShardArguments& shard) {
  CLI::App* command = app.add_subcommand("shard", "Show which core holds each page of a tensor");
  CLI::Option* spec =
      command->add_option("--spec", shard.spec, "Read the tensor from a JSON file, not from flags")
          ->type_name("FILE");
  command->add_flag("--json", shard.json, "Print JSON instead of a map");
  command->add_option("--html", shard.html, "Also write a page in which to explore the placement")
      ->type_name("FILE");
  add_placement_flags(*command, spec, shard.flags);
  command->footer(
      "Examples:\n"
      "  opstamp shard --shape 96x96 --scheme block --grid 3x2\n"
      "  opstamp shard --shape 2x64x96 --scheme nd --shard-shape 1x32x64 --grid 2x2 --element 1,40,70\n"
      "  opstamp shard --shape 2x80x96 --scheme height --grid 2x2 --html placement.html\n"
      "  opstamp shard --spec tensor.json --json");
  return command;
}

}  // namespace opstamp::cli
