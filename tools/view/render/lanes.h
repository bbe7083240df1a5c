#pragma once

enum { VX_FILL_LANES = 8 }; /* pixels that are drawn at a time */
