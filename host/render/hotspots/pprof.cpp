#include <protozero/pbf_writer.hpp>

#include "host/base/input_file.hpp"
#include "host/base/unicode.hpp"
#include "host/render/hotspots/hotspots_files.hpp"
#include "host/render/hotspots/measures.hpp"

namespace opstamp::hotspots {
namespace {

using protozero::pbf_writer;

// Field numbers, from pprof's schema.
enum ProfileField : uint32_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kString = 6,
  kDefaultSampleType = 14
};
enum ValueTypeField : uint32_t { kTypeName = 1, kUnit = 2 };
enum SampleField : uint32_t { kLocationIds = 1, kValues = 2 };
enum MappingField : uint32_t {
  kId = 1,
  kMemoryLimit = 3,
  kImageName = 5,
  kHasFunctions = 7,
  kHasInlineFrames = 10
};
enum LocationField : uint32_t { kMappingId = 2, kAddress = 3, kLine = 4 };
enum LineField : uint32_t { kFunctionId = 1, kLineNumber = 2 };
enum FunctionField : uint32_t { kName = 2, kFileName = 4, kStartLine = 5 };

class PprofWriter {
 public:
  explicit PprofWriter(const CallTree& tree) : tree_(tree), code_(tree.code()) { string_id(""); }

  std::string bytes() && {
    const std::vector<Measure> measures = measures_of(tree_);
    for (const Measure& measure : measures) {
      const std::array ids{string_id(measure.name), string_id("count")};
      pbf_writer type(profile_, kSampleType);
      type.add_uint64(kTypeName, ids[0]);
      type.add_uint64(kUnit, ids[1]);
    }
    profile_.add_uint64(kDefaultSampleType, string_id(measures.front().name));
    for (uint32_t node = 1; node < tree_.nodes().size(); ++node) {
      if (tree_[node].own.instructions != 0 || tree_[node].own.cycles() != 0) add_sample(node, measures);
    }
    return std::move(bytes_);
  }

 private:
  // Calls add(id) the first time. Ids start at 1.
  template <typename Key>
  static uint64_t id_in(std::map<Key, uint64_t>& ids, const Key& key, auto add) {
    const auto [entry, is_new] = ids.try_emplace(key, ids.size() + 1);
    if (is_new) add(entry->second);
    return entry->second;
  }

  uint64_t string_id(std::string_view text) {
    return id_in(strings_, std::string(text),
                 [&](uint64_t /*id*/) { profile_.add_string(kString, printable(text)); }) -
           1;
  }

  uint64_t mapping_id(uint32_t image) {
    return id_in(mappings_, image, [&](uint64_t id) {
      const uint64_t name = string_id(code_.name(image));
      pbf_writer mapping(profile_, kMapping);
      mapping.add_uint64(kId, id);
      mapping.add_uint64(kMemoryLimit, UINT64_MAX);
      mapping.add_uint64(kImageName, name);
      for (uint32_t field = kHasFunctions; field <= kHasInlineFrames; ++field) mapping.add_bool(field, true);
    });
  }

  // pprof has the file in the function, and some functions have lines in several.
  uint64_t function_id(const CallTree::Node& node) {
    const uint32_t declaration = code_.function(node.function).line;
    const uint32_t file = code_.line(node.line != 0 ? node.line : declaration).file;
    return id_in(functions_, {node.function, file}, [&](uint64_t id) {
      const std::array texts{string_id(code_.function_name(node.function)), string_id(code_.name(file))};
      pbf_writer function(profile_, kFunction);
      function.add_uint64(kId, id);
      function.add_uint64(kName, texts[0]);
      function.add_uint64(kFileName, texts[1]);
      function.add_uint64(kStartLine, code_.line(declaration).line);
    });
  }

  // Takes the node and those that it is inlined in, and moves on to their caller.
  uint64_t take_location(uint32_t& node) {
    const CodeInstruction& instruction = code_.instruction(tree_[node].instruction);
    std::vector<std::pair<uint64_t, uint32_t>> lines;
    for (bool is_inlined = true; is_inlined; node = tree_[node].parent) {
      lines.emplace_back(function_id(tree_[node]), code_.line(tree_[node].line).line);
      is_inlined = tree_[node].is_inlined;
    }
    const uint64_t mapping = mapping_id(instruction.image);
    return id_in(locations_, {instruction.number, lines}, [&](uint64_t id) {
      pbf_writer location(profile_, kLocation);
      location.add_uint64(kId, id);
      location.add_uint64(kMappingId, mapping);
      location.add_uint64(kAddress, instruction.pc);
      for (const auto& [function, number] : lines) {
        pbf_writer line(location, kLine);
        line.add_uint64(kFunctionId, function);
        line.add_uint64(kLineNumber, number);
      }
    });
  }

  void add_sample(uint32_t node, const std::vector<Measure>& measures) {
    std::vector<uint64_t> values;
    values.reserve(measures.size());
    for (const Measure& measure : measures) values.push_back(measure.of(tree_[node].own));
    std::vector<uint64_t> locations;
    while (node != 0) locations.push_back(take_location(node));
    pbf_writer sample(profile_, kSample);
    sample.add_packed_uint64(kLocationIds, locations.begin(), locations.end());
    sample.add_packed_uint64(kValues, values.begin(), values.end());
  }

  const CallTree& tree_;
  const CodeProfile& code_;
  std::string bytes_;
  pbf_writer profile_{bytes_};
  std::map<std::string, uint64_t> strings_;
  std::map<uint32_t, uint64_t> mappings_;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> functions_;
  std::map<std::pair<uint32_t, std::vector<std::pair<uint64_t, uint32_t>>>, uint64_t> locations_;
};

}  // namespace

std::string as_pprof(const CallTree& tree) { return gzipped(PprofWriter(tree).bytes()); }

}  // namespace opstamp::hotspots
