#include "host/render/csv/zones_csv.hpp"

namespace opstamp {

ZonesCsv::ZonesCsv(const std::filesystem::path& path)
    : file_(path), totals_([this](const OpRecord& op, Risc risc, const Site& site, const ZoneTotal& total) {
        // An imported sum has only its total.
        const auto known = [&](uint64_t value) { return total.count == 0 ? "" : std::to_string(value); };
        file_.print(FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{},{}\n"), csv_text(op.launch.name),
                    value_of(op.launch.op_id), op.device, name_of(risc), csv_text(site.name),
                    known(total.count), total.total_cycles, csv_number(total.corrected_cycles),
                    csv_number(total.stall_cycles), known(total.min_cycles), known(total.max_cycles),
                    site.line, csv_text(site.file));
      }) {
  file_.write(
      "OP CODE,GLOBAL CALL COUNT,DEVICE ID,RISC,ZONE,COUNT,TOTAL [cycles],TOTAL CORRECTED [cycles],"
      "PROFILER STALL [cycles],MIN [cycles],MAX [cycles],SOURCE LINE,SOURCE FILE\n");
}

}  // namespace opstamp
