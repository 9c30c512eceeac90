// Another name for this header, which programs may use.
#pragma once

#include "host/folder/output_folder.hpp"
