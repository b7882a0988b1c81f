#pragma once

// No copy of such a function reaches the linker, which might give it to baseline code.
#define RINGMILL_LANE_FUNCTION [[gnu::always_inline]] static inline
