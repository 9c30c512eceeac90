#pragma once

#include "host/base/op_details.hpp"
#include "host/render/html/json.hpp"

namespace opstamp::page {

// The tensor's spec, and the core that holds each page. A large tensor's pages are sampled.
Json tensor_json(const TensorInfo& tensor);

}  // namespace opstamp::page
