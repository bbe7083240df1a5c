#include "server/accounts/token.h"

#include "world/storage/problems.h"

void vx_token_encode(vx_writer *out, const vx_token *token) {
    vx_write_varint(out, token->kind);
    vx_write_varint(out, token->number);
    vx_write_string(out, token->name);
    vx_write_string(out, token->role);
    vx_write_varint(out, token->owner.number);
    vx_write_string(out, token->owner.name);
    vx_write_blob(out, (vx_bytes){token->owner.key.bytes, VX_KEY_SIZE});
    vx_write_blob(out, (vx_bytes){token->parent.bytes, sizeof token->parent});
    vx_write_svarint(out, token->since_ms);
    vx_write_svarint(out, token->until_ms);
}

static void read_exactly(vx_reader *reader, void *bytes, size_t size) {
    const vx_bytes blob = vx_read_blob(reader, size);
    if (blob.size == size)
        memcpy(bytes, blob.data, size);
    else
        vx_reader_reject(reader, "a key or a hash is too short");
}

static vx_err decode(const vx_record *record, vx_token *token) {
    VX_TRY(record->damage);
    if (record->key.size != sizeof token->hash)
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    memcpy(&token->hash, record->key.data, sizeof token->hash);
    vx_reader reader = vx_reader_of(record->value);
    token->kind = (vx_token_kind)vx_read_varint(&reader, VX_TOKEN_SESSION);
    token->number = (uint32_t)vx_read_varint(&reader, UINT32_MAX);
    vx_read_string(&reader, token->name, sizeof token->name);
    vx_read_string(&reader, token->role, sizeof token->role);
    token->owner.number = (uint32_t)vx_read_varint(&reader, VX_AUTHOR_TOKEN - 1);
    vx_read_string(&reader, token->owner.name, sizeof token->owner.name);
    read_exactly(&reader, token->owner.key.bytes, VX_KEY_SIZE);
    read_exactly(&reader, &token->parent, sizeof token->parent);
    token->since_ms = vx_read_svarint(&reader);
    token->until_ms = vx_read_svarint(&reader);
    token->owner.has_key = token->owner.number != 0;
    token->owner.kind = token->owner.number ? VX_IDENTITY_PLAYER : VX_IDENTITY_OPERATOR;
    VX_TRY(vx_reader_check(&reader));
    if (token->role[0] ? !vx_is_token_author(token->number)
                       : !token->number || token->number != token->owner.number)
        return vx_fail(VX_ERR_CORRUPT, "it acts as nobody");
    return VX_OK;
}

vx_err vx_token_record_check(const vx_record *record) {
    return decode(record, &(vx_token){0});
}

typedef struct loading {
    vx_tokens *tokens;
    vx_store *store;
} loading;

static vx_err read_record(void *user, const vx_record *record) {
    const loading *load = user;
    vx_token token = {0};
    if (decode(record, &token))
        vx_store_explain_record(load->store, VX_TABLE_TOKENS, record->key, "%s",
                                "a token is damaged, and lets nobody in");
    else
        vx_array_push(&load->tokens->all, vx_copy(&token, sizeof token));
    return VX_OK;
}

vx_err vx_tokens_load(vx_tokens *tokens, vx_store *store) {
    const uint8_t lowest = 0;
    return vx_store_scan(store, VX_TABLE_TOKENS, (vx_bytes){&lowest, 1}, 0, read_record,
                         &(loading){tokens, store});
}

void vx_tokens_free(vx_tokens *tokens) {
    VX_EACH (token, &tokens->all)
        free(*token);
    vx_array_free(&tokens->all);
}

const vx_token *vx_token_numbered(const vx_tokens *tokens, uint32_t number) {
    VX_EACH (token, &tokens->all)
        if ((*token)->number == number)
            return *token;
    return NULL;
}
