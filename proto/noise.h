/* Noise_XX_25519_ChaChaPoly_SHA256 on libsodium, with no I/O. Hosts use proto/link.h. */
#pragma once

#include "core/buffer.h"
#include "proto/keys.h"

enum { VX_NOISE_TAG_SIZE = 16, VX_NOISE_HASH_SIZE = 32, VX_NOISE_MESSAGES = 3 };

typedef struct vx_cipher_key {
    uint8_t bytes[32];
} vx_cipher_key;

/* A handshake under way. After a failure it is good for nothing. */
typedef struct vx_noise {
    bool initiator, has_key;
    int messages; /* written or read so far */
    uint8_t hash[VX_NOISE_HASH_SIZE], chaining_key[VX_NOISE_HASH_SIZE];
    vx_cipher_key key;
    uint64_t nonce;
    vx_keypair own_static, own_ephemeral;
    vx_public_key remote_static, remote_ephemeral;
} vx_noise;

void vx_noise_start(vx_noise *noise, bool initiator, const vx_keypair *keys, vx_bytes prologue);
/* The sides take turns, the initiator first. Both append to their last argument. */
vx_err vx_noise_write(vx_noise *noise, vx_bytes payload, vx_writer *message);
vx_err vx_noise_read(vx_noise *noise, vx_bytes message, vx_writer *payload);
/* After the last message: yields the transport keys and wipes `noise`. */
void vx_noise_split(vx_noise *noise, vx_cipher_key *send, vx_cipher_key *receive);

/* `sealed` gets VX_NOISE_TAG_SIZE bytes more than `plain` has. Never use a nonce twice. */
void vx_noise_seal(const vx_cipher_key *key, uint64_t nonce, vx_bytes associated, vx_bytes plain,
                   uint8_t *sealed);
/* Appends the plaintext, or nothing if the message is not authentic. */
vx_err vx_noise_open(const vx_cipher_key *key, uint64_t nonce, vx_bytes associated, vx_bytes sealed,
                     vx_writer *plain);
