#include <fmt/core.h>

#include "host/base/unicode.hpp"
#include "host/render/hotspots/hotspots_files.hpp"
#include "host/render/hotspots/measures.hpp"

namespace opstamp::hotspots {
namespace {

class CallgrindWriter {
 public:
  explicit CallgrindWriter(const CallTree& tree)
      : tree_(tree), code_(tree.code()), measures_(measures_of(tree)) {}

  std::string text() && {
    text_ = "# callgrind format\nversion: 1\ncreator: opstamp\npositions: instr line\nevents:";
    for (const Measure& measure : measures_)
      text_ += fmt::format(" {}", measure.name == "cycles"         ? "Cycles"
                                  : measure.name == "instructions" ? "Ir"
                                                                   : measure.name);
    text_ += fmt::format("\nsummary:{}\n", figures(tree_.whole()));
    gather();
    for (const auto& [function, places] : functions_) write(function, places);
    return std::move(text_);
  }

 private:
  struct Call {
    uint64_t count = 0;
    CodeCost total;
  };
  struct Place {
    std::optional<CodeCost> own;
    std::map<uint32_t, Call> calls;  // by callee
  };
  using Places = std::map<std::pair<uint32_t, uint64_t>, Place>;  // by line and PC

  Place& place_of(const CallTree::Node& node) {
    return functions_[node.function][{node.line, code_.instruction(node.instruction).pc}];
  }

  // Readers add up the calls to a function for its total, so a call inside another of it has no cost.
  void gather() {
    const auto function_of = [](const CallTree::Node& node) { return node.function; };
    tree_.each_by(function_of, [&](const CallTree::Node& node, uint32_t function, bool is_outermost) {
      if (node.instruction != 0 || node.children.empty()) {
        std::optional<CodeCost>& own = place_of(node).own;
        own = own.value_or(CodeCost()) += node.own;
      }
      if (node.parent == 0) return;
      Call& call = place_of(tree_[node.parent]).calls[function];
      call.count += node.calls;
      if (is_outermost) call.total += node.total;
    });
  }

  std::string figures(const CodeCost& cost) const {
    std::string text;
    for (const Measure& measure : measures_) text += fmt::format(" {}", measure.of(cost));
    return text;
  }

  // A name is given once, and then by its number.
  static std::string alias(std::set<uint32_t>& named, uint32_t number, std::string_view name) {
    if (!named.insert(number).second) return fmt::format("({})", number + 1);
    return fmt::format("({}) {}", number + 1, name.empty() ? "???" : printable(name));
  }
  uint32_t file_of(uint32_t function) const { return code_.line(code_.function(function).line).file; }
  std::string file_alias(uint32_t file) { return alias(named_files_, file, code_.name(file)); }
  std::string function_alias(uint32_t function) {
    return alias(named_functions_, function, code_.function_name(function));
  }

  void write(uint32_t function, const Places& places) {
    uint32_t file = file_of(function);
    text_ += "\nfl=" + file_alias(file);
    text_ += "\nfn=" + function_alias(function) + '\n';
    for (const auto& [key, place] : places) {
      const CodeLine& line = code_.line(key.first);
      if (line.line != 0 && line.file != file) text_ += "fi=" + file_alias(file = line.file) + '\n';
      const std::string position = fmt::format("{:#x} {}", key.second, line.line);
      if (place.own) text_ += position + figures(*place.own) + '\n';
      for (const auto& [callee, call] : place.calls) {
        text_ += "cfi=" + file_alias(file_of(callee));
        text_ += "\ncfn=" + function_alias(callee);
        // Readers take a count of 0 to mean that the cost is the caller's own.
        text_ += fmt::format("\ncalls={} 0 {}\n{}{}\n", std::max<uint64_t>(call.count, 1),
                             code_.line(code_.function(callee).line).line, position, figures(call.total));
      }
    }
  }

  const CallTree& tree_;
  const CodeProfile& code_;
  std::vector<Measure> measures_;
  std::map<uint32_t, Places> functions_;
  std::set<uint32_t> named_files_, named_functions_;
  std::string text_;
};

}  // namespace

std::string as_callgrind(const CallTree& tree) { return CallgrindWriter(tree).text(); }

}  // namespace opstamp::hotspots
