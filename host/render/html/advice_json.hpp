// The ranked advice of `opstamp report`, for the page.
#pragma once

#include "host/query/report/balances.hpp"
#include "host/query/report/line.hpp"
#include "host/render/html/json.hpp"

namespace opstamp::page {

// On the window that the page opens with. Each point has the row number of its op.
Json advice_json(const std::vector<report::Line>& lines, const report::Peaks& peaks,
                 const report::Balances& balances);

}  // namespace opstamp::page
