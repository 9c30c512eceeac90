// Shell completion scripts, from a plain description of the command line.
#pragma once

#include <string>
#include <vector>

namespace opstamp::cli {

// A flag, or a positional argument if it has no names.
struct Parameter {
  enum class Value { kNone, kText, kFile, kFolder, kChoice };

  std::vector<std::string> names;  // with their dashes
  std::string label;               // what its value is called
  std::string help;
  Value value = Value::kNone;
  std::vector<std::string> choices;  // one that ends in @ is only the start of a word
  bool repeats = false;
};

struct CommandSyntax {
  std::string name;
  std::string help;
  std::vector<Parameter> flags;
  std::vector<Parameter> positionals;
  std::vector<CommandSyntax> commands;  // the program has these; they have none of their own
};

std::string bash_completion(const CommandSyntax& program);
std::string zsh_completion(const CommandSyntax& program);
std::string fish_completion(const CommandSyntax& program);

}  // namespace opstamp::cli
