/* The packets of VX_FEATURE_TRANSFERS, in the form of packet_table.h. */
#pragma once

enum { VX_MAX_SERVER_NAME = 32, VX_MAX_SERVER_ADDRESS = 271, VX_MAX_STAY_REASON = 300 };

/* clang-format off */
#define VX_TRANSFER_PACKETS(P) \
    P(MEMBER, member, 123, SERVER, MAIN, "Names this server within its cluster. It follows `join`; a lone server sends none.") \
    P(TRANSFER, transfer, 124, SERVER, MAIN, "Log in at another server, and keep this connection until that one has sent `join`.") \
    P(STAY, stay, 125, CLIENT, MAIN, "Answers a `transfer` that was declined or has failed. The player plays on here.")

#define VX_FIELDS_MEMBER(F) \
    F(TEXT, name, VX_MAX_SERVER_NAME, "Such as `lobby`.")
#define VX_FIELDS_TRANSFER(F) \
    F(U32, number, UINT32_MAX, "Greater each time on one connection.") \
    F(TEXT, name, VX_MAX_SERVER_NAME, "The other server's.") \
    F(TEXT, address, VX_MAX_SERVER_ADDRESS, "`HOST:PORT` or `[IPV6]:PORT`.") \
    F(BLOB, key, 32, "Its public key. Break off the handshake if it has another.")
#define VX_FIELDS_STAY(F) \
    F(U32, number, UINT32_MAX, "From `transfer`. The server ignores any but the latest.") \
    F(TEXT, reason, VX_MAX_STAY_REASON, "A sentence for whoever sent the player.")
/* clang-format on */
