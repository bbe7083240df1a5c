/* Key files and known servers. Both are text: a line that names the format and its version, then
 * lines of a name and a key. Words after the key, and lines that start with #, are ignored. */
#include "proto/keys.h"

#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <stdio.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"

enum { FILE_VERSION = 1, MAX_FILE_SIZE = 4 * 1024 * 1024, FILE_MODE = 0600 };

static const char key_format[] = "voxeld-key";
static const char servers_format[] = "voxeld-known-servers";

/* What the first line with a given name says. */
typedef struct entry {
    const char *name;
    int line; /* 0 if there is none */
    vx_public_key key;
} entry;

static vx_err check_format(const char *name, const char *version_text, const char *format) {
    if (strcasecmp(name, format) != 0)
        return vx_fail(VX_ERR_CORRUPT, "expected \"%s %d\"", format, FILE_VERSION);
    int64_t version;
    VX_TRY(vx_context(vx_parse_int(version_text, 1, INT32_MAX, &version), "version"));
    if (version > FILE_VERSION)
        return vx_fail(VX_ERR_VERSION, "version %d is newer than this program's, which is %d",
                       (int)version, FILE_VERSION);
    return VX_OK;
}

static vx_err read_entry(const char *name, const char *key_text, int line, entry *wanted) {
    vx_public_key key;
    VX_TRY(vx_public_key_parse(key_text, &key));
    if (!wanted->line && strcasecmp(name, wanted->name) == 0) {
        wanted->line = line;
        wanted->key = key;
    }
    sodium_memzero(&key, sizeof key);
    return VX_OK;
}

static void free_secret_text(char *text) {
    if (text)
        sodium_memzero(text, strlen(text));
    free(text);
}

/* Checks the whole text, and looks for one name in it. */
static vx_err find_entry(const char *path, const char *text, const char *format, entry *wanted) {
    char *copy = vx_copy_string(text);
    char *rest = copy;
    bool format_seen = false;
    vx_err err = VX_OK;
    for (int line = 1; rest && !err; line++) {
        char *words = NULL;
        const char *name = strtok_r(strsep(&rest, "\n"), " \t", &words);
        if (!name || name[0] == '#')
            continue;
        const char *value = strtok_r(NULL, " \t", &words);
        value = value ? value : "";
        err = vx_context(format_seen ? read_entry(name, value, line, wanted)
                                     : check_format(name, value, format),
                         "%s:%d", path, line);
        format_seen = true;
    }
    sodium_memzero(copy, strlen(text));
    free(copy);
    return err;
}

static vx_err read_text(const char *path, char **text) {
    vx_file file;
    VX_TRY(vx_file_read(path, MAX_FILE_SIZE, &file));
    vx_err err = vx_text_decode(path, vx_file_bytes(&file), text);
    sodium_memzero(file.data, file.size);
    vx_file_free(&file);
    return err;
}

/* The public key serves as the secret's checksum. */
static vx_err parse_keypair(const char *path, const char *text, vx_keypair *keys) {
    entry public_half = {.name = "public"};
    entry secret_half = {.name = "secret"};
    VX_TRY(find_entry(path, text, key_format, &public_half));
    VX_TRY(find_entry(path, text, key_format, &secret_half));
    memcpy(keys->secret, secret_half.key.bytes, VX_KEY_SIZE);
    sodium_memzero(&secret_half.key, sizeof secret_half.key);
    if (!public_half.line || !secret_half.line)
        return vx_fail(VX_ERR_CORRUPT, "%s: the %s key is missing", path,
                       secret_half.line ? public_half.name : secret_half.name);
    if (crypto_scalarmult_base(keys->public_key.bytes, keys->secret) != 0 ||
        !vx_public_key_equal(&keys->public_key, &public_half.key))
        return vx_fail(VX_ERR_CORRUPT, "%s:%d: the secret key does not match the public one", path,
                       secret_half.line);
    return VX_OK;
}

vx_err vx_keypair_load(const char *path, vx_keypair *keys) {
    VX_ASSERT(sodium_init() >= 0);
    char *text;
    vx_err err = read_text(path, &text);
    if (!err) {
        err = parse_keypair(path, text, keys);
        free_secret_text(text);
    }
    const bool damaged =
        err && err != VX_ERR_VERSION && err != VX_ERR_NOT_FOUND && err != VX_ERR_IO;
    return damaged ? VX_ERR_CORRUPT : err;
}

static vx_err load_keypair(const char *path, vx_keypair *keys) {
    const vx_err err = vx_keypair_load(path, keys);
    if (err != VX_ERR_CORRUPT)
        return err;
    return vx_fail(VX_ERR_CORRUPT,
                   "%s; restore the file from a backup, or move it away to get a new identity",
                   vx_error_message());
}

static vx_err create_keypair(const char *path, vx_keypair *keys) {
    vx_keypair_generate(keys);
    char public_text[VX_KEY_TEXT_SIZE];
    char secret_text[VX_KEY_TEXT_SIZE];
    char *text =
        vx_format("%s %d\n# Keep this file private, and keep a copy.\npublic %s\nsecret %s\n",
                  key_format, FILE_VERSION, vx_public_key_text(&keys->public_key, public_text),
                  sodium_bin2hex(secret_text, sizeof secret_text, keys->secret, VX_KEY_SIZE));
    vx_err err = vx_file_create(path, vx_text_bytes(text), FILE_MODE);
    sodium_memzero(secret_text, sizeof secret_text);
    free_secret_text(text);
    return err;
}

vx_err vx_keypair_load_or_create(const char *path, vx_keypair *keys) {
    vx_err err = load_keypair(path, keys);
    if (err == VX_ERR_NOT_FOUND)
        err = create_keypair(path, keys);
    /* Another process got there first. */
    return err == VX_ERR_EXISTS ? load_keypair(path, keys) : err;
}

static vx_err add_server(const char *path, const char *text, const char *server,
                         const vx_public_key *key) {
    char key_text[VX_KEY_TEXT_SIZE];
    char *longer = vx_format("%s%s%s %s\n", text, text[strlen(text) - 1] == '\n' ? "" : "\n",
                             server, vx_public_key_text(key, key_text));
    vx_err err = vx_file_write(path, vx_text_bytes(longer), FILE_MODE);
    free(longer);
    return err;
}

static vx_err check_server(const char *path, const char *text, const char *server,
                           const vx_public_key *key) {
    entry known = {.name = server};
    VX_TRY(find_entry(path, text, servers_format, &known));
    if (!known.line)
        return add_server(path, text, server, key);
    if (vx_public_key_equal(&known.key, key))
        return VX_OK;
    char key_text[VX_KEY_TEXT_SIZE];
    return vx_fail(VX_ERR_REFUSED,
                   "%s:%d: the key of %s has changed, so somebody may be posing as it. If its "
                   "operator confirms the new key %s, delete that line and connect again",
                   path, known.line, server, vx_public_key_text(key, key_text));
}

static bool has_only_comments(const char *text) {
    while (*(text += strspn(text, " \t\n")) == '#')
        text += strcspn(text, "\n");
    return !*text;
}

/* A file that is missing, or has no first line yet, reads as one without entries. */
static vx_err read_servers(const char *path, char **text) {
    *text = NULL;
    vx_err err = read_text(path, text);
    if (err && err != VX_ERR_NOT_FOUND)
        return err;
    if (!*text || has_only_comments(*text)) {
        char *comments = *text;
        *text = vx_format("%s %d\n%s", servers_format, FILE_VERSION, comments ? comments : "");
        free(comments);
    }
    return VX_OK;
}

/* Clients that share the file take turns. The folder holds the lock, as the file gets replaced. */
static vx_err lock_folder_of(const char *path, int *lock) {
    char *copy = vx_copy_string(path);
    const char *folder = dirname(copy);
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    vx_err err = *lock < 0 ? vx_file_fail("open", folder) : VX_OK;
    free(copy);
    /* Where the file system has no locks, the worst outcome is one forgotten entry. */
    if (!err)
        (void)flock(*lock, LOCK_EX);
    return err;
}

vx_err vx_known_servers_check(const char *path, const char *server, const vx_public_key *key) {
    if (!server[0] || server[0] == '#' || strchr(server, ' ') || !vx_text_is_printable(server))
        return vx_fail(VX_ERR_INVALID, "\"%s\" is not a server's address", server);
    int lock;
    VX_TRY(lock_folder_of(path, &lock));
    char *text;
    vx_err err = read_servers(path, &text);
    if (!err)
        err = check_server(path, text, server, key);
    free(text);
    close(lock);
    return err;
}
