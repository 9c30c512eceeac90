// The host library: build kernels, launch them on a Device, and decode the capture. docs/host-api.md.
#pragma once

#include "host/decode/decoder.hpp"
#include "host/dump/dump.hpp"
#include "host/folder/output_folder.hpp"
#include "host/graph/json.hpp"
#include "host/model/error.hpp"
#include "host/ops/ops.hpp"
#include "host/output/graph_text.hpp"
#include "host/output/summary.hpp"
#include "host/page/report_page.hpp"
#include "host/profile/graph_file.hpp"
#include "host/workload/steps.hpp"
