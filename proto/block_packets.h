/* The rows of packet_table.h for using blocks, and for the texts on them. */
#pragma once

enum { VX_MAX_BLOCK_TEXT = 400, VX_MAX_BLOCK_TEXTS = 512 /* in one chunk */ };

/* clang-format off */
#define VX_BLOCK_PACKETS(P) \
    P(USE_BLOCK, use_block, 91, CLIENT, MAIN, "Asks to use a block. The answer is a `verdict`. Only with the blocks feature.") \
    P(BLOCK_TEXT, block_text, 92, SERVER, MAIN, "Sets or removes the text on one face of a block. Only with the blocks feature.")

#define VX_FIELDS_USE_BLOCK(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(IVEC3, at, 0, "The block's coordinates.") \
    F(U8, side, 5, "The face that was clicked: +x, -x, +y, -y, +z, -z.")
#define VX_FIELDS_BLOCK_TEXT(F) \
    F(IVEC3, at, 0, "The block's coordinates.") \
    F(U8, side, 5, "As in `use_block`.") \
    F(U32, colour, 0xffffff, "As in `hud`.") \
    F(TEXT, text, VX_MAX_BLOCK_TEXT, "Lines, with a line feed between them. Empty removes it.")
/* clang-format on */
