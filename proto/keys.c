#include "proto/keys.h"

#include <sodium.h>

const char *vx_public_key_text(const vx_public_key *key, char text[VX_KEY_TEXT_SIZE]) {
    return sodium_bin2hex(text, VX_KEY_TEXT_SIZE, key->bytes, VX_KEY_SIZE);
}

/* The message does not quote the text, which may be a secret. */
vx_err vx_public_key_parse(const char *text, vx_public_key *key) {
    size_t length = strlen(text);
    if (length != VX_KEY_TEXT_SIZE - 1 ||
        sodium_hex2bin(key->bytes, VX_KEY_SIZE, text, length, NULL, NULL, NULL) != 0)
        return vx_fail(VX_ERR_INVALID, "a key is %d hexadecimal digits", VX_KEY_TEXT_SIZE - 1);
    return VX_OK;
}

void vx_keypair_generate(vx_keypair *keys) {
    VX_ASSERT(sodium_init() >= 0);
    randombytes_buf(keys->secret, VX_KEY_SIZE);
    VX_ASSERT(crypto_scalarmult_base(keys->public_key.bytes, keys->secret) == 0);
}
