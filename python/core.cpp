// opstamp._core: loads a profile, and hands its tables to Python as Arrow streams. _core.pyi has the types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/unicode.hpp"
#include "host/ingest/load.hpp"
#include "host/ingest/with_elves.hpp"
#include "host/render/arrow/stream.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;

// So that Ctrl-C ends a long load.
void check_signals(double /*fraction*/) {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void convert(const std::vector<Path>& files, const std::vector<Path>& elves, const Path& capture) {
  std::vector<RawInput> inputs;
  inputs.reserve(files.size());
  for (const Path& file : files) inputs.push_back({file, file.string()});
  convert_with_elves(inputs, FirmwareFiles(elves), capture, check_signals);
}

uint64_t device_ops(const Ops& ops) {
  uint64_t count = 0;
  for (size_t row = 0; row < ops.size(); ++row) count += ops.kind(row) == OpKind::kDevice ? 1 : 0;
  return count;
}

class LoadedStore {
 public:
  LoadedStore(const Path& path, const std::optional<Path>& expect, bool strict)
      : loaded_(std::make_shared<Loaded>(
            load(path, {.keeps_runs = true}, {expect.value_or(Path()), strict, check_signals}))) {
    shared_->store = loaded_;
  }

  Path file() const { return loaded_->file; }

  nb::dict verdict() const {
    const Profile& profile = loaded_->profile;
    const ChipFacts& chip = loaded_->ops.chip;
    nb::dict facts;
    facts["ok"] = profile.findings.ok();
    facts["errors"] = profile.findings.errors();
    facts["warnings"] = profile.findings.all().size() - profile.findings.errors();
    facts["launches"] = loaded_->kind == InputKind::kOpsCsv ? device_ops(loaded_->ops) : profile.launches;
    facts["markers"] = profile.markers;
    facts["lost_markers"] = profile.lost_markers;
    facts["ids_checked"] = profile.ids_checked;
    facts["chip"] = printable(chip.arch);
    facts["clock_mhz"] = chip.clock_mhz;
    // An ops CSV has no markers or ids to speak of.
    const bool is_bare = loaded_->kind == InputKind::kOpsCsv && profile.findings.all().empty();
    facts["text"] = is_bare ? "OK: no findings.\n" : summary_text(profile, Ops(), "in the table `findings`");
    return facts;
  }

  nb::capsule stream(const std::string& name, size_t rows) const {
    const std::vector<tables::Table> all = tables::all();
    const auto table = std::ranges::find(all, name, &tables::Table::name);
    if (table == all.end()) throw nb::key_error(name.c_str());
    using Held = arrow::Owned<arrow::Stream>;
    static_assert(sizeof(Held) == sizeof(arrow::Stream), "the reader takes its address for the stream's");
    return {new Held(arrow::stream_of(shared_, *table, rows)), "arrow_array_stream",
            [](void* held) noexcept { delete static_cast<Held*>(held); }};
  }

 private:
  std::shared_ptr<const Loaded> loaded_;
  std::shared_ptr<arrow::SharedStore> shared_ = std::make_shared<arrow::SharedStore>();
};

void define(nb::module_& module) {
  const nb::handle error_type = PyErr_NewException("opstamp.Error", nullptr, nullptr);
  module.attr("Error") = error_type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetString(static_cast<PyObject*>(type), printable(error.what()).c_str());
        }
      },
      error_type.ptr());
  module.attr("VERSION") = OPSTAMP_VERSION;
  module.attr("HAS_MODEL") = OPSTAMP_HAS_MODEL != 0;
  nb::list names;
  for (const tables::Table& table : tables::all()) names.append(std::string(table.name));
  module.attr("TABLES") = nb::tuple(names);
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  module.def("convert", convert, without_gil);
  nb::class_<LoadedStore>(module, "Store")
      .def(nb::init<const Path&, const std::optional<Path>&, bool>(), nb::arg(), nb::arg().none(), nb::arg(),
           without_gil)
      .def("file", &LoadedStore::file)
      .def("verdict", &LoadedStore::verdict)
      .def("stream", &LoadedStore::stream);
}

}  // namespace
}  // namespace opstamp::python

NB_MODULE(_core, module) { opstamp::python::define(module); }
