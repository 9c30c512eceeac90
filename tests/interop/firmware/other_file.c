// Its marker has the same number and line as the first in markers.c, and -flto puts the two together.
#include "board.h"

#line 20
EXTERN_C void other_file(void) { OPSTAMP_ZONE("in the other file"); }
