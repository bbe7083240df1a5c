#include "bot/bot.h"

#include <ctype.h>
#include <signal.h>
#include <sodium.h>
#include <uv.h>

#include "core/file.h"
#include "core/number.h"

vx_err vx_bot_load_identity(vx_bot_options *options, char default_name[VX_BOT_NAME_SIZE]) {
    VX_TRY(vx_file_make_dirs(options->user_dir));
    char *path = vx_format("%s/bot.key", options->user_dir);
    vx_err err = vx_keypair_load_or_create(path, &options->keys);
    free(path);
    VX_TRY(err);
    char text[VX_KEY_TEXT_SIZE];
    snprintf(default_name, VX_BOT_NAME_SIZE, "bot-%.6s",
             vx_public_key_text(&options->keys.public_key, text));
    return VX_OK;
}

vx_err vx_bot_connect(const vx_bot_options *options, const char *name, vx_client_def def,
                      vx_client **client) {
    /* A player is a key, so each name needs its own; letter case does not tell names apart. */
    char *folded = vx_copy_string(name);
    for (char *letter = folded; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    uint8_t secret[VX_CLIENT_SECRET_SIZE];
    crypto_generichash(secret, sizeof secret, (const uint8_t *)folded, strlen(folded),
                       options->keys.secret, sizeof options->keys.secret);
    free(folded);

    def.server = options->server;
    def.name = name;
    def.user_dir = options->user_dir;
    def.transfers = true;
    def.notices = options->notices;
    def.cache = options->cache;
    def.secret = secret;
    def.invite = options->invite;
    def.language = options->language;
    def.view_distance = options->view_distance;
    def.content = options->content;
    def.join_timeout_ms = options->timeout_ms;
    vx_err err = vx_client_create(&def, vx_bot_now_ms(), client);
    sodium_memzero(secret, sizeof secret);
    return err;
}

uint64_t vx_bot_now_ms(void) {
    return uv_hrtime() / 1000000;
}

static volatile sig_atomic_t interrupted;

static void on_signal(int number) {
    interrupted = number;
}

void vx_bot_catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool vx_bot_interrupted(void) {
    return interrupted;
}

void vx_bot_print(json_t *value) {
    char *text = vx_json_format(value, VX_JSON_ASCII);
    fputs(text, stdout);
    free(text);
    json_decref(value);
    putchar('\n');
    fflush(stdout);
}
