#include "host/cli/completion.hpp"

#include <fmt/format.h>

#include <string_view>

namespace opstamp::cli {
namespace {

using ValueKind = Parameter::Value;

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

// For bash and zsh.
std::string as_shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string as_fish_word(std::string_view text) { return "'" + with_backslashes(text, "\\'") + "'"; }

// It needs nothing from the bash-completion package. Bash splits words at = and perhaps at @ and :, so the
// script joins those again before it counts arguments.
constexpr std::string_view kBashDriver = R"bash(
_opstamp() {
  local words=() rest=${COMP_LINE:0:COMP_POINT} i word
  for ((i = 0; i <= COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if ((i > 0)) && [[ $rest != [[:space:]]* ]]; then words[-1]+=$word; else words+=("$word"); fi
    rest=${rest#*"$word"}
  done

  local command='' flag='' position=0 only_positionals='' offer
  for word in "${words[@]:1:${#words[@]}-2}"; do
    if [[ $flag ]]; then
      flag=''
    elif [[ $word == -- ]]; then
      only_positionals=1
    elif [[ $word == -?* && ! $only_positionals ]]; then
      _opstamp_offer "$command $word" && flag=$word
    elif [[ $command ]]; then
      position=$((position + 1))
    else
      command=$word
    fi
  done

  # $2 is the part of the word that bash will replace.
  local typed=${words[-1]} replaced=$2 key=$position
  if [[ $flag ]]; then
    key=$flag
  elif [[ $typed == --*=* && ! $only_positionals ]]; then
    key=${typed%%=*} typed=${typed#*=}
  elif [[ $typed == -* && ! $only_positionals ]]; then
    key=-
  fi
  _opstamp_offer "$command $key" || [[ $key != "$position" ]] || _opstamp_offer "$command -"

  COMPREPLY=()
  case ${offer[0]} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words)
      for word in "${offer[@]:1}"; do
        [[ $word != "$typed"* ]] || COMPREPLY+=("$replaced${word#"$typed"}")
      done
      [[ ${COMPREPLY[0]-} != *@ ]] || compopt -o nospace
      ;;
  esac
}

complete -F _opstamp opstamp
)bash";

std::string bash_words(const std::vector<std::string>& words) {
  std::string offer = "words";
  for (const std::string& word : words) offer += " " + as_shell_word(word);
  return offer;
}

std::string bash_offer(const Parameter& parameter) {
  if (parameter.value == ValueKind::kChoice) return bash_words(parameter.choices);
  if (parameter.value == ValueKind::kFile) return "files";
  return parameter.value == ValueKind::kFolder ? "folders" : "nothing";
}

std::string bash_case(const std::string& pattern, const std::string& offer) {
  return fmt::format("    {}) offer=({}) ;;\n", pattern, offer);
}

std::string bash_cases(const std::string& name, const CommandSyntax& command) {
  std::string cases;
  std::vector<std::string> all_flags;
  for (const Parameter& flag : command.flags) {
    for (const std::string& spelling : flag.names) {
      all_flags.push_back(spelling);
      if (flag.value != ValueKind::kNone)
        cases += bash_case(fmt::format("'{} {}'", name, spelling), bash_offer(flag));
    }
  }
  cases += bash_case(fmt::format("'{} -'", name), bash_words(all_flags));
  for (size_t i = 0; i < command.positionals.size(); ++i) {
    const Parameter& positional = command.positionals[i];
    cases +=
        bash_case(positional.repeats ? fmt::format("'{} '[0-9]*", name) : fmt::format("'{} {}'", name, i),
                  bash_offer(positional));
  }
  return cases;
}

// The ":label:action" that ends one of _arguments' specifications.
std::string zsh_value(const Parameter& parameter) {
  if (parameter.value == ValueKind::kNone) return "";
  std::string action = " ";
  if (parameter.value == ValueKind::kFile) action = "_files";
  if (parameter.value == ValueKind::kFolder) action = "_files -/";
  if (parameter.value == ValueKind::kChoice) {
    action =
        fmt::format(fmt::runtime(parameter.choices.front().ends_with('@') ? "{{compadd -S '' {}}}" : "({})"),
                    fmt::join(parameter.choices, " "));
  }
  return fmt::format(":{}:{}", with_backslashes(parameter.label, ":"), action);
}

std::string zsh_specifications(const CommandSyntax& command, std::string_view indent) {
  std::string lines;
  const auto add = [&](const std::string& text) {
    lines += fmt::format(" \\\n{}{}", indent, as_shell_word(text));
  };
  for (const Parameter& flag : command.flags) {
    for (const std::string& name : flag.names) {
      const char* joint = name.starts_with("--") ? "=" : "+";
      add(fmt::format("{}{}{}[{}]{}", flag.repeats ? "*" : "", name,
                      flag.value == ValueKind::kNone ? "" : joint, with_backslashes(flag.help, "\\[]"),
                      zsh_value(flag)));
    }
  }
  for (const Parameter& positional : command.positionals)
    add((positional.repeats ? "*" : "") + zsh_value(positional));
  return lines;
}

constexpr std::string_view kFishDriver = R"fish(
# Succeeds if the word at the cursor is a positional argument of COMMAND whose number matches PATTERN.
# The other arguments are the flags that take a value.
function __opstamp_at --argument-names command pattern
    set -l words (commandline -opc)
    test "$words[2]" = $command; or return 1
    set -l position 0
    set -l is_value false
    for word in $words[3..]
        if $is_value
            set is_value false
        else if contains -- $word $argv[3..]
            set is_value true
        else if not string match -q -- '-*' $word
            set position (math $position + 1)
        end
    end
    not $is_value; and string match -q -- $pattern $position
end

function __opstamp_in --argument-names command
    set -l words (commandline -opc)
    test "$words[2]" = "$command"
end

complete -c opstamp -f
)fish";

std::string fish_value(const Parameter& parameter) {
  if (parameter.value == ValueKind::kFile) return " -F";
  if (parameter.value == ValueKind::kFolder) return " -f -a '(__fish_complete_directories)'";
  if (parameter.value != ValueKind::kChoice) return " -f";
  return " -f -a " + as_fish_word(fmt::format("{}", fmt::join(parameter.choices, " ")));
}

std::string fish_lines(const std::string& name, const CommandSyntax& command) {
  std::string lines;
  std::string flags_with_values;
  for (const Parameter& flag : command.flags) {
    lines += fmt::format("complete -c opstamp -n '__opstamp_in {}'", name);
    for (const std::string& spelling : flag.names) {
      lines += spelling.starts_with("--") ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
      if (flag.value != ValueKind::kNone) flags_with_values += " " + spelling;
    }
    if (flag.value != ValueKind::kNone) lines += " -r" + fish_value(flag);
    lines += fmt::format(" -d {}\n", as_fish_word(flag.help));
  }
  for (size_t i = 0; i < command.positionals.size(); ++i) {
    const Parameter& positional = command.positionals[i];
    lines +=
        fmt::format("complete -c opstamp -n '__opstamp_at {} \"{}\"{}'{}\n", name,
                    positional.repeats ? "*" : std::to_string(i), flags_with_values, fish_value(positional));
  }
  return lines;
}

}  // namespace

std::string bash_completion(const CommandSyntax& program) {
  std::vector<std::string> names;
  std::string cases = bash_cases("", program);
  for (const CommandSyntax& command : program.commands) {
    names.push_back(command.name);
    cases += bash_cases(command.name, command);
  }
  return fmt::format(R"(# Written by `opstamp completion bash`.

# Takes a command and then a flag, an argument's number, or - for the flags themselves.
_opstamp_offer() {{
  case $1 in
{}{}    *) offer=(nothing) && return 1 ;;
  esac
}}
{})",
                     bash_case("' 0'", bash_words(names)), cases, kBashDriver);
}

std::string zsh_completion(const CommandSyntax& program) {
  std::string names;
  std::string cases;
  for (const CommandSyntax& command : program.commands) {
    names += fmt::format("    {}\n", as_shell_word(command.name + ":" + command.help));
    cases += fmt::format("    arguments:{})\n      _arguments -S{}\n      ;;\n", command.name,
                         zsh_specifications(command, "        "));
  }
  return fmt::format(R"(#compdef opstamp
# Written by `opstamp completion zsh`.

_opstamp() {{
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a names=(
{}  )
  _arguments -C{} \
    ':command:->command' '*::argument:->arguments' && return
  case $state:$words[1] in
    command:*) _describe command names ;;
{}  esac
}}

# Loaded from $fpath, or sourced.
if [[ $funcstack[1] == _opstamp ]]; then _opstamp "$@"; else compdef _opstamp opstamp; fi
)",
                     names, zsh_specifications(program, "    "), cases);
}

std::string fish_completion(const CommandSyntax& program) {
  std::string script =
      fmt::format("# Written by `opstamp completion fish`.\n{}{}", kFishDriver, fish_lines("", program));
  for (const CommandSyntax& command : program.commands) {
    script += fmt::format("\ncomplete -c opstamp -n __opstamp_in -a {} -d {}\n{}", command.name,
                          as_fish_word(command.help), fish_lines(command.name, command));
  }
  return script;
}

}  // namespace opstamp::cli
