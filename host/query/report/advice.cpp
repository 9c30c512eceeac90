#include "host/query/report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/base/text.hpp"
#include "host/query/report/tips.hpp"

namespace opstamp::report {
namespace {

constexpr double kLongGapNs = 6500;

using Advice = std::vector<std::string>;

Advice texts_of(const std::vector<Tip>& tips) {
  Advice texts;
  for (const Tip& tip : tips) texts.push_back(tip.text);
  return texts;
}

void add_to(AdviceItem& item, const RatedLine& op, size_t place) {
  ++item.ops;
  item.time_ns += op.time_ns.value_or(0);
  if (op.tips.empty()) return;
  item.gain_ns += op.gain_ns();
  for (const Tip& tip : op.tips) {
    auto point =
        std::ranges::find(item.points, tip.kind, [](const AdvicePoint& of) { return of.example.kind; });
    if (point == item.points.end()) point = item.points.insert(point, {tip, place});
    if (tip.gain_ns > point->example.gain_ns) std::tie(point->example, point->op) = std::pair(tip, place);
    ++point->ops;
    point->gain_ns += tip.gain_ns;
  }
}

}  // namespace

std::vector<std::string> advise_on_op(const RatedLine& op, const Peaks& peaks) {
  return texts_of(tips_for(op, peaks));
}

void add_advice(RatedLine& op, const Peaks& peaks) {
  op.tips = tips_for(op, peaks);
  op.advice = texts_of(op.tips);
}

std::vector<AdviceItem> rank_advice(const std::vector<RatedLine>& ops) {
  std::map<std::string_view, AdviceItem> by_name;
  for (size_t place = 0; place < ops.size(); ++place) {
    if (ops[place].kind() == OpKind::kDevice) add_to(by_name[ops[place].name()], ops[place], place);
  }
  std::vector<AdviceItem> items;
  for (auto& [name, item] : by_name) {
    if (item.points.empty()) continue;
    item.name = name;
    std::ranges::stable_sort(item.points, std::greater(), &AdvicePoint::gain_ns);
    items.push_back(std::move(item));
  }
  std::ranges::stable_sort(items, std::greater(), &AdviceItem::gain_ns);
  return items;
}

std::string headline_of(const AdviceItem& item, double device_ns) {
  return fmt::format("{}: {}, {:.1f}% of device time. Up to {} µs to gain ({:.1f}%).", item.name,
                     counted(item.ops, "op"), percent_of(item.time_ns, device_ns).value_or(0),
                     us_text(item.gain_ns), percent_of(item.gain_ns, device_ns).value_or(0));
}

std::string sentence_of(const AdvicePoint& point, const std::vector<RatedLine>& ops) {
  const RatedLine& op = ops.at(point.op);
  std::string subject = reference_to(op);
  subject.front() = in_capitals(subject).front();
  if (op.label.size() > op.name().size()) subject += ',' + op.label.substr(op.name().size());
  return fmt::format("{}: {}{}", subject, point.example.text,
                     point.ops > 1 ? fmt::format(" ({} like it, {} µs to gain in all)",
                                                 counted(point.ops - 1, "more op"), us_text(point.gain_ns))
                                   : "");
}

std::vector<std::string> advise_on_run(const std::vector<RatedLine>& ops) {
  Advice advice;
  const auto is_host = [](const RatedLine& op) { return op.kind() == OpKind::kHost; };
  if (const auto first = std::ranges::find_if(ops, is_host); first != ops.end()) {
    advice.push_back(fmt::format("The host runs {}, starting with {}, {}. Move that work to the device.",
                                 counted(std::ranges::count_if(ops, is_host), "op"), reference_to(*first),
                                 first->name()));
  }
  size_t gaps = 0;
  double excess_ns = 0;
  const RatedLine* longest = nullptr;
  for (const RatedLine& op : ops) {
    if (!(op.gap_ns > kLongGapNs) || op.ops->replay.or_zero(op.row) != 0) continue;
    if (longest == nullptr || op.gap_ns > longest->gap_ns) longest = &op;
    ++gaps;
    excess_ns += *op.gap_ns - kLongGapNs;
  }
  if (longest != nullptr) {
    advice.push_back(
        fmt::format("The device idles for over 6.5 µs before {}, longest before {}. Replaying a "
                    "trace could save up to {} µs.",
                    counted(gaps, "op"), reference_to(*longest), us_text(excess_ns)));
  }
  if (!ops.empty() && ops.front().ops->chip.arch == Chip().arch && !ops.front().ops->code)
    advice.emplace_back(
        "To see what limits an op, and which function and line take its time, rerun with --explain and "
        "report on its folder.");
  return advice;
}

}  // namespace opstamp::report
