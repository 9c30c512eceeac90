// The host library: build kernels, launch them on a Device, and decode the capture. docs/host-api.md.
#pragma once

#include "host/base/error.hpp"
#include "host/compat/ops/outputs.hpp"
#include "host/ingest/dump/dump.hpp"
#include "host/ingest/graph/json_reader.hpp"
#include "host/ingest/pages/decoder.hpp"
#include "host/record/ops/ops.hpp"
#include "host/record/workload/steps.hpp"
#include "host/render/folder/output_folder.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/graph/graph_text.hpp"
#include "host/render/graph/json_writer.hpp"
#include "host/render/html/report_page.hpp"
#include "host/render/text/summary.hpp"
