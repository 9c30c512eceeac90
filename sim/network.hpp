// The network's timing is in host/base, since `explain` replays transfers through it.
#pragma once

#include "host/base/network.hpp"
