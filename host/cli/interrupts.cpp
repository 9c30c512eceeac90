#include "host/cli/interrupts.hpp"

#include <csignal>

namespace opstamp::cli {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> has_had_signal{false};

void handle_interrupts(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  handle_interrupts([](int /*signal*/) { has_had_signal = true; });
}

void stop_catching_interrupts() { handle_interrupts(SIG_DFL); }

const std::atomic<bool>& interrupted() { return has_had_signal; }

}  // namespace opstamp::cli
