#include "proto/noise.h"

#include <sodium.h>

/* Exactly as long as a hash, so it is the first hash as it stands. */
static const char protocol_name[] = "Noise_XX_25519_ChaChaPoly_SHA256";
_Static_assert(sizeof protocol_name - 1 == VX_NOISE_HASH_SIZE, "the name needs no hashing");

typedef enum token { END, E, S, EE, ES, SE } token;

static const token pattern[VX_NOISE_MESSAGES][5] = {{E}, {E, EE, S, ES}, {S, SE}};

typedef struct cipher_nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} cipher_nonce;

static cipher_nonce expand_nonce(uint64_t number) {
    cipher_nonce nonce = {{0}};
    for (size_t i = 0; i < sizeof number; i++)
        nonce.bytes[4 + i] = (uint8_t)(number >> 8 * i);
    return nonce;
}

void vx_noise_seal(const vx_cipher_key *key, uint64_t nonce, vx_bytes associated, vx_bytes plain,
                   uint8_t *sealed) {
    cipher_nonce expanded = expand_nonce(nonce);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed, NULL, plain.data, plain.size, associated.data,
                                              associated.size, NULL, expanded.bytes, key->bytes);
}

vx_err vx_noise_open(const vx_cipher_key *key, uint64_t nonce, vx_bytes associated, vx_bytes sealed,
                     vx_writer *plain) {
    if (sealed.size < VX_NOISE_TAG_SIZE)
        return vx_fail(VX_ERR_TRUNCATED, "%zu bytes are too few for a sealed message", sealed.size);
    cipher_nonce expanded = expand_nonce(nonce);
    size_t size = sealed.size - VX_NOISE_TAG_SIZE;
    if (crypto_aead_chacha20poly1305_ietf_decrypt(vx_write_space(plain, size), NULL, NULL,
                                                  sealed.data, sealed.size, associated.data,
                                                  associated.size, expanded.bytes, key->bytes)) {
        plain->size -= size;
        return vx_fail(VX_ERR_CORRUPT, "the message is not authentic");
    }
    return VX_OK;
}

static void hmac(const uint8_t *key, vx_bytes data, uint8_t *out) {
    crypto_auth_hmacsha256(out, data.data, data.size, key);
}

/* Noise's HKDF with two outputs. `first` may be `chaining_key`. */
static void derive_two(const uint8_t *chaining_key, vx_bytes input, uint8_t *first,
                       uint8_t *second) {
    uint8_t key[VX_NOISE_HASH_SIZE];
    uint8_t block[VX_NOISE_HASH_SIZE + 1] = {1};
    hmac(chaining_key, input, key);
    hmac(key, (vx_bytes){block, 1}, first);
    memcpy(block, first, VX_NOISE_HASH_SIZE);
    block[VX_NOISE_HASH_SIZE] = 2;
    hmac(key, (vx_bytes){block, sizeof block}, second);
    sodium_memzero(key, sizeof key);
    sodium_memzero(block, sizeof block);
}

static void mix_hash(vx_noise *noise, vx_bytes data) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, noise->hash, sizeof noise->hash);
    crypto_hash_sha256_update(&state, data.data, data.size);
    crypto_hash_sha256_final(&state, noise->hash);
}

/* A token's first letter names the initiator's key, and its second the responder's. */
static vx_err mix_shared_secret(vx_noise *noise, token which) {
    bool own_is_static = which == (noise->initiator ? SE : ES);
    bool remote_is_static = which == (noise->initiator ? ES : SE);
    const vx_keypair *own = own_is_static ? &noise->own_static : &noise->own_ephemeral;
    const vx_public_key *remote =
        remote_is_static ? &noise->remote_static : &noise->remote_ephemeral;
    uint8_t shared[VX_KEY_SIZE];
    if (crypto_scalarmult(shared, own->secret, remote->bytes))
        return vx_fail(VX_ERR_INVALID, "the peer's key is a weak one");
    derive_two(noise->chaining_key, (vx_bytes){shared, sizeof shared}, noise->chaining_key,
               noise->key.bytes);
    sodium_memzero(shared, sizeof shared);
    noise->has_key = true;
    noise->nonce = 0;
    return VX_OK;
}

static vx_bytes key_bytes(const vx_public_key *key) {
    return (vx_bytes){key->bytes, VX_KEY_SIZE};
}

static vx_bytes hash_bytes(const vx_noise *noise) {
    return (vx_bytes){noise->hash, sizeof noise->hash};
}

static void encrypt_and_hash(vx_noise *noise, vx_bytes plain, vx_writer *message) {
    size_t start = message->size;
    if (noise->has_key)
        vx_noise_seal(&noise->key, noise->nonce++, hash_bytes(noise), plain,
                      vx_write_space(message, plain.size + VX_NOISE_TAG_SIZE));
    else
        vx_write_raw(message, plain.data, plain.size);
    mix_hash(noise, (vx_bytes){message->data + start, message->size - start});
}

static vx_err decrypt_and_hash(vx_noise *noise, vx_bytes sealed, vx_writer *plain) {
    if (noise->has_key)
        VX_TRY(vx_noise_open(&noise->key, noise->nonce++, hash_bytes(noise), sealed, plain));
    else
        vx_write_raw(plain, sealed.data, sealed.size);
    mix_hash(noise, sealed);
    return VX_OK;
}

void vx_noise_start(vx_noise *noise, bool initiator, const vx_keypair *keys, vx_bytes prologue) {
    VX_ASSERT(sodium_init() >= 0);
    *noise = (vx_noise){.initiator = initiator, .own_static = *keys};
    memcpy(noise->hash, protocol_name, sizeof noise->hash);
    memcpy(noise->chaining_key, noise->hash, sizeof noise->hash);
    mix_hash(noise, prologue);
}

static const token *take_turn(vx_noise *noise, bool writing) {
    bool initiators_turn = noise->messages % 2 == 0;
    VX_ASSERT(noise->messages < VX_NOISE_MESSAGES);
    VX_ASSERT(writing == (initiators_turn == noise->initiator));
    return pattern[noise->messages++];
}

vx_err vx_noise_write(vx_noise *noise, vx_bytes payload, vx_writer *message) {
    for (const token *next = take_turn(noise, true); *next != END; next++) {
        if (*next == E) {
            vx_keypair_generate(&noise->own_ephemeral);
            vx_write_raw(message, noise->own_ephemeral.public_key.bytes, VX_KEY_SIZE);
            mix_hash(noise, key_bytes(&noise->own_ephemeral.public_key));
        } else if (*next == S) {
            encrypt_and_hash(noise, key_bytes(&noise->own_static.public_key), message);
        } else {
            VX_TRY(mix_shared_secret(noise, *next));
        }
    }
    encrypt_and_hash(noise, payload, message);
    return VX_OK;
}

static vx_err read_ephemeral(vx_noise *noise, vx_reader *reader) {
    vx_bytes key = vx_read_raw(reader, VX_KEY_SIZE);
    VX_TRY(vx_reader_check(reader));
    memcpy(noise->remote_ephemeral.bytes, key.data, VX_KEY_SIZE);
    mix_hash(noise, key);
    return VX_OK;
}

/* `scratch` ends as it began. */
static vx_err read_static(vx_noise *noise, vx_reader *reader, vx_writer *scratch) {
    vx_bytes sealed = vx_read_raw(reader, VX_KEY_SIZE + VX_NOISE_TAG_SIZE);
    VX_TRY(vx_reader_check(reader));
    VX_TRY(decrypt_and_hash(noise, sealed, scratch));
    scratch->size -= VX_KEY_SIZE;
    memcpy(noise->remote_static.bytes, scratch->data + scratch->size, VX_KEY_SIZE);
    return VX_OK;
}

vx_err vx_noise_read(vx_noise *noise, vx_bytes message, vx_writer *payload) {
    vx_reader reader = vx_reader_of(message);
    for (const token *next = take_turn(noise, false); *next != END; next++) {
        if (*next == E)
            VX_TRY(read_ephemeral(noise, &reader));
        else if (*next == S)
            VX_TRY(read_static(noise, &reader, payload));
        else
            VX_TRY(mix_shared_secret(noise, *next));
    }
    return decrypt_and_hash(noise, vx_read_raw(&reader, vx_reader_left(&reader)), payload);
}

void vx_noise_split(vx_noise *noise, vx_cipher_key *send, vx_cipher_key *receive) {
    VX_ASSERT(noise->messages == VX_NOISE_MESSAGES);
    vx_cipher_key *from_initiator = noise->initiator ? send : receive;
    vx_cipher_key *from_responder = noise->initiator ? receive : send;
    derive_two(noise->chaining_key, (vx_bytes){0}, from_initiator->bytes, from_responder->bytes);
    sodium_memzero(noise, sizeof *noise);
}
