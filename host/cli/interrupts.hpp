// Ctrl-C and SIGTERM.
#pragma once

#include <atomic>

namespace opstamp::cli {

// From now on the first signal only sets interrupted(), so that the command can end with what it has. A
// second one ends the process.
void catch_interrupts();
void stop_catching_interrupts();
const std::atomic<bool>& interrupted();

}  // namespace opstamp::cli
