#pragma once

#include "host/model/op_details.hpp"
#include "host/page/json.hpp"

namespace opstamp::page {

// The tensor's spec, and the core that holds each page. A large tensor's pages are sampled.
Json tensor_json(const TensorInfo& tensor);

}  // namespace opstamp::page
