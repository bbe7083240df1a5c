/* The packets for digging and for the held item, in the form of packet_table.h. */
#pragma once

/* clang-format off */
#define VX_DIG_PACKETS(P) \
    P(STOP_DIGGING, stop_digging, 84, CLIENT, MAIN, "Ends a dig early, so that its `remove` is refused. From revision 4.") \
    P(DROP_ITEM, drop_item, 85, CLIENT, MAIN, "Asks to throw items where the player looks. The answer is a `verdict`. From revision 4.") \
    P(USE_ITEM, use_item, 86, CLIENT, MAIN, "Asks to use the held item. The answer is a `verdict`. From revision 4.") \
    P(DIGGING, digging, 87, SERVER, MAIN, "The player, or one nearby, has begun or given up a dig. One that succeeds ends with its `block_change`.")

#define VX_FIELDS_STOP_DIGGING(F) \
    F(U32, request, UINT32_MAX, "The `remove`'s. Any other number is ignored.")
#define VX_FIELDS_DROP_ITEM(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(U8, slot, 255, "Of the inventory `main`.") \
    F(U32, count, UINT32_MAX, "At least 1. More than the slot holds means all.")
#define VX_FIELDS_USE_ITEM(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(BOOL, aimed, 1, "Whether the next two count.") \
    F(IVEC3, at, 0, "The block aimed at.") \
    F(U8, side, 5, "Its face: +x, -x, +y, -y, +z, -z.")
#define VX_FIELDS_DIGGING(F) \
    F(U64, actor, INT64_MAX, "The digger's id. It replaces their earlier dig.") \
    F(IVEC3, at, 0, "The block's coordinates.") \
    F(U32, duration_ms, UINT32_MAX, "From now to the end. 0 means that the dig has been given up.")
/* clang-format on */
