/* The packet for the sky, in the form of packet_table.h. */
#pragma once

/* clang-format off */
#define VX_SKY_PACKETS(P) \
    P(SKY, sky, 120, SERVER, MAIN, "The world's ambient light and sky: on entering a world, and on change. Before the first, all is 0.")

#define VX_FIELDS_SKY(F) \
    F(U32, fade_ms, UINT32_MAX, "Go from the sky of the moment to this one, in a straight line, in this time.") \
    F(F32, light, 0, "0 to 15. Rounded to the nearest, it is the ambient level.") \
    F(U32, zenith, 0xffffff, "The colour straight up: 65536 × red + 256 × green + blue.") \
    F(U32, horizon, 0xffffff, "The colour at eye level.") \
    F(F32, stars, 0, "0 to 1: how bright they are.") \
    F(VEC3, sun, 0, "Toward the sun, in the world's frame. Its length is up to 1, and 0 for none.")
/* clang-format on */
