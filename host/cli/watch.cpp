// `opstamp watch`: decodes a capture or a stream as it grows, and only ever reads it.
#include <thread>

#include "host/base/error.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/growing_input.hpp"
#include "host/cli/interrupts.hpp"
#include "host/ingest/dump/dump.hpp"
#include "host/ingest/dump/stream.hpp"
#include "host/ingest/load.hpp"
#include "host/render/folder/our_files.hpp"
#include "host/render/text/live_text.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::cli {
namespace fs = std::filesystem;
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPatience{50};

// A run that records over an earlier profile has a file of its own until it ends.
fs::path file_to_watch(const fs::path& input) {
  std::error_code absent;
  if (!fs::is_directory(input, absent)) return input;
  return input / (fs::exists(input / kUnfinishedName, absent) ? kUnfinishedName : kCaptureName);
}

// Lines scroll by. On a terminal the status stays below them, and elsewhere it is printed now and then.
class Screen {
 public:
  Screen(const Profile& profile, LiveView& view) : view_(view), text_(profile) {
    view.on_zone = [this](SiteId site, uint64_t cycles) { text_.add_zone(site, cycles); };
    view.on_op = [this](const FinishedOp& op) { text_.add_op(op); };
  }

  void update() {
    const Clock::time_point now = Clock::now();
    if (now < next_lines_ || !view_.tracks) return;
    next_lines_ = now + std::chrono::milliseconds(100);
    const bool is_status_due = columns_ || now >= next_status_;
    const std::string status =
        is_status_due ? text_.status(view_.tracks(), view_.lost_markers(), columns_.value_or(SIZE_MAX))
                      : status_;
    const std::string lines = text_.take_lines();
    if (lines.empty() && status == status_) return;
    if (status != status_) next_status_ = now + std::chrono::seconds(1);
    print_result(erasure() + lines + (columns_ || status != status_ ? status : ""));
    status_ = status;
  }

  void finish() { print_result(erasure() + text_.take_lines(false) + '\n' + text_.top_zones()); }

 private:
  std::string erasure() const {
    const auto lines = std::ranges::count(status_, '\n');
    return columns_ && lines > 0 ? fmt::format("\033[{}F\033[J", lines) : "";
  }

  LiveView& view_;
  LiveText text_;
  std::optional<size_t> columns_ = terminal_columns();
  std::string status_;
  Clock::time_point next_lines_;
  Clock::time_point next_status_;
};

class Watch {
 public:
  explicit Watch(const WatchArguments& arguments) : arguments_(arguments), firmware_(arguments.elves) {}

  int run() {
    catch_interrupts();
    wait_for_file();
    const std::string name = GrowingInput::name_of(file_);
    if (!GrowingInput::is_pipe(file_) && !arguments_.elves.empty() && is_dump(file_))
      throw Error(name + ": this is a dump, which does not grow; `opstamp decode` reads it");
    if (!GrowingInput::is_pipe(file_) && arguments_.elves.empty() &&
        !kCaptureMagic.starts_with(read_start(file_, 8)) &&
        identify_input(file_).second != InputKind::kCapture)
      throw Error(name + ": this is a table, and only a capture or a stream can be watched");
    input_.emplace(file_);
    ByteSource source = [this](std::span<char> into) { return read(into); };
    if (!arguments_.elves.empty()) source = converted(name);
    const auto on_record = [this](const Record& record, uint64_t /*order*/) {
      has_ended_ = has_ended_ || std::holds_alternative<RunEnd>(record);
    };
    const Loaded loaded =
        load_live(file_.filename() == kUnfinishedName ? file_ : arguments_.input, name, std::move(source),
                  {.profile = profile_}, {arguments_.expect, arguments_.strict}, view_, on_record);
    screen_.finish();
    print_result(summary_text(loaded.profile, loaded.ops, "that `opstamp decode` lists"));
    return loaded.profile.findings.ok() ? kClean : kFailed;
  }

 private:
  bool is_idle() const {
    return arguments_.idle_seconds != 0 &&
           Clock::now() - last_news_ >= std::chrono::seconds(arguments_.idle_seconds);
  }

  // If it never comes, opening it says so.
  void wait_for_file() {
    std::error_code absent;
    for (file_ = file_to_watch(arguments_.input);
         file_ != "-" && !fs::exists(file_, absent) && !is_idle() && !interrupted();
         file_ = file_to_watch(arguments_.input))
      std::this_thread::sleep_for(kPatience);
    last_news_ = Clock::now();
  }

  // Waits for some bytes, or gives none at the end.
  size_t read(std::span<char> into) {
    for (bool is_last_try = false; !interrupted();) {
      screen_.update();
      const std::optional<size_t> count =
          input_.value().read(into, has_ended_ ? std::chrono::milliseconds(0) : kPatience);
      if (count.value_or(0) != 0) last_news_ = Clock::now();
      if (!count || *count != 0 || has_ended_ || is_last_try) return count.value_or(0);
      if (GrowingInput::is_pipe(file_) || !is_idle()) continue;
      is_last_try = !input_.value().has_writer();
      last_news_ = Clock::now();
    }
    return 0;
  }

  // The capture that `decode` would make of the stream.
  ByteSource converted(const std::string& name) {
    struct Conversion {
      explicit Conversion(const FirmwareFiles& firmware)
          : frames(writer, firmware.all(), {FrameSource::kStream, true}) {}
      std::string bytes;
      CaptureWriter writer{[this](std::string_view more) { bytes += more; }};
      FrameRecorder frames;
      dump::HartNumbers numbers{frames};
      dump::StreamConverter stream{frames, numbers, nullptr};
      bool is_finished = false;
    };
    const auto conversion = std::make_shared<Conversion>(firmware_);
    conversion->stream.start(name);
    conversion->frames.flush();
    return [this, conversion, name](std::span<char> into) {
      auto& [bytes, writer, frames, numbers, stream, is_finished] = *conversion;
      while (bytes.empty() && !is_finished) {
        const size_t count = read(into);
        stream.add({into.data(), count});
        is_finished = count == 0;
        if (is_finished) stream.finish();
        if (is_finished && stream.frames() == 0) throw Error(name + ": " + stream.complaint());
        is_finished ? frames.finish(interrupted() ? Outcome::kInterrupted : Outcome::kDone) : frames.flush();
      }
      const size_t count = bytes.copy(into.data(), into.size());
      bytes.erase(0, count);
      return count;
    };
  }

  const WatchArguments& arguments_;
  FirmwareFiles firmware_;
  std::shared_ptr<Profile> profile_ = std::make_shared<Profile>();
  LiveView view_;
  Screen screen_{*profile_, view_};
  fs::path file_;
  std::optional<GrowingInput> input_;
  Clock::time_point last_news_ = Clock::now();
  bool has_ended_ = false;
};

}  // namespace

int watch(const WatchArguments& arguments) { return Watch(arguments).run(); }

}  // namespace opstamp::cli
