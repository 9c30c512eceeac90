// `opstamp completion`, which reads the other commands' flags. A header, so that only main.cpp pays to
// compile CLI11.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <span>

#include "host/base/error.hpp"
#include "host/base/tensor_spec.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/completion.hpp"
#include "host/cli/console.hpp"
#include "host/record/runtime/faults.hpp"

namespace opstamp::cli {

using ChoiceTable = std::map<std::string, std::vector<std::string>>;

// Values that a command checks for itself, to give a better message than CLI::IsMember would.
inline ChoiceTable choices_outside_cli11() {
  const auto each = [](std::span<const std::string_view> names, const char* suffix = "") {
    std::vector<std::string> words;
    for (const std::string_view name : names) words.push_back(std::string(name) + suffix);
    return words;
  };
  return {
      {"run --inject", each(kFaultNames, "@")},
      {"run --core", {"opstamp", "ibex", "picorv32"}},
      {"shard --dtype", each(kDataTypeNames)},
      {"shard --layout", each(kLayoutNames)},
      {"shard --scheme", each(kSchemeNames)},
      {"shard --orientation", each(kOrientationNames)},
      {"shard --shard-align", each(kShardAlignNames)},
      {"shard --distribution", each(kDistributionNames)},
      {"report --arch", {"wormhole", "blackhole", "blackhole_p100", "p100", "bh20", "n1"}},
      {"zones --by", {"op", "launch", "device", "core", "risc", "hart", "task"}},
      {"zones --risc",
       {"brisc", "ncrisc", "trisc0", "trisc1", "trisc2", "trisc", "erisc", "irq1", "irq2", "irq3", "TASK_1"}},
      {"hotspots --risc", {"brisc", "ncrisc", "trisc0", "trisc1", "trisc2", "trisc"}},
      {"graph query",
       {"summary", "calltrace", "ops", "outputs", "memory", "levels", "listing", "dot", "json"}}};
}

inline Parameter parameter_of(const CLI::App& command, const CLI::Option& option, const ChoiceTable& table) {
  // As the help shows it: "FILE", or "TEXT:{slow,fast}".
  const std::string type = option.get_type_name();
  Parameter parameter{.label = type.substr(0, type.find(':')), .help = option.get_description()};
  for (const std::string& name : option.get_snames()) parameter.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) parameter.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return parameter;

  parameter.repeats = option.get_expected_max() >= CLI::detail::expected_max_vector_size;
  if (const size_t open = type.find(":{"); open != std::string::npos) {
    parameter.choices = CLI::detail::split(type.substr(open + 2, type.find('}', open) - open - 2), ',');
  } else if (const auto entry = table.find(command.get_name() + " " + option.get_name());
             entry != table.end()) {
    parameter.choices = entry->second;
  }
  const std::string& label = parameter.label;
  parameter.value = Parameter::Value::kText;
  if (label == "DIR") parameter.value = Parameter::Value::kFolder;
  if (label == "FILE" || label == "PATH" || label == "BASE") parameter.value = Parameter::Value::kFile;
  if (!parameter.choices.empty()) parameter.value = Parameter::Value::kChoice;
  return parameter;
}

inline CommandSyntax syntax_of(const CLI::App& command, const ChoiceTable& table) {
  CommandSyntax syntax{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // hidden from the help too
    (option->nonpositional() ? syntax.flags : syntax.positionals)
        .push_back(parameter_of(command, *option, table));
  }
  for (const CLI::App* child : command.get_subcommands({}))
    syntax.commands.push_back(syntax_of(*child, table));
  return syntax;
}

inline CLI::App* add_completion(CLI::App& app) {
  CLI::App* command = app.add_subcommand("completion", "Print a script that completes commands in a shell");
  command->add_option("shell")
      ->description("The shell that will read it")
      ->required()
      ->type_name("SHELL")
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  command->footer(
      "Examples:\n"
      "  opstamp completion bash > ~/.local/share/bash-completion/completions/opstamp\n"
      "  opstamp completion fish > ~/.config/fish/completions/opstamp.fish");
  return command;
}

inline int print_completion(const CLI::App& app, const CLI::App& command) {
  const auto shell = command.get_option("shell")->as<std::string>();
  const auto write = shell == "bash" ? bash_completion : shell == "zsh" ? zsh_completion : fish_completion;
  const std::string script = write(syntax_of(app, choices_outside_cli11()));
  print_result(script);
  return kClean;
}

}  // namespace opstamp::cli
