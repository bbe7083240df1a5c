/* The packets of the feature INFLUENCES, in the form of packet_table.h. */
#pragma once

/* clang-format off */
#define VX_MOVEMENT_PACKETS(P) \
    P(INFLUENCE, influence, 115, SERVER, MAIN, "Adds to the `physique` just before it, and is cancelled with that. Without one, the strength is 1 and there is no knock-back.")

#define VX_FIELDS_INFLUENCE(F) \
    F(U64, after_step, INT64_MAX, "As in that `physique`.") \
    F(F32, field_strength, 0, "0 to 10: what the field is multiplied by, for as long as that `physique` holds.") \
    F(VEC3, knock_back, 0, "Up to 60 m/s. Unless it is zero, add it to the velocity once, before step `after_step` + 1.")
/* clang-format on */
