#include "server/database/target.h"

#include <sodium.h>
#include <sys/stat.h>

#include "core/file.h"
#include "core/text.h"
#include "proto/address.h"
#include "server/settings/passwords.h"

enum { MAX_OPTIONS = 128, MAX_PASSWORD_FILE = 1024 };

/* NULL if the string does not give it. */
static const char *option(const vx_database_target *target, const char *keyword) {
    for (const PQconninfoOption *each = target->options; each->keyword; each++)
        if (strcmp(each->keyword, keyword) == 0)
            return each->val && each->val[0] ? each->val : NULL;
    return NULL;
}

static bool are_local(const char *hosts) {
    char *copy = vx_copy_string(hosts ? hosts : ""), *rest = copy;
    bool local = true;
    for (const char *host; local && (host = strsep(&rest, ","));) {
        vx_address address;
        local = !host[0] || host[0] == '/' || host[0] == '@' || strcmp(host, "localhost") == 0 ||
                (vx_address_parse(host, &address) && vx_address_is_loopback(address));
    }
    free(copy);
    return local;
}

static const char *option_or_variable(const vx_database_target *target, const char *keyword,
                                      const char *variable) {
    const char *value = option(target, keyword);
    return value ? value : getenv(variable);
}

/* A service's file may name any host. */
static bool is_local(const vx_database_target *target) {
    return !option_or_variable(target, "service", "PGSERVICE") &&
           are_local(option_or_variable(target, "host", "PGHOST")) &&
           are_local(option_or_variable(target, "hostaddr", "PGHOSTADDR"));
}

/* In a URI, a bare @ or / in the password moves the rest of it into a part that errors quote. */
static bool has_misread_password(const vx_database_target *target, const char *connection) {
    const char *host = option(target, "host"), *port = option(target, "port"),
               *name = option(target, "dbname");
    return strstr(connection, "://") &&
           ((host && strchr(host + 1, '@')) || (port && port[strspn(port, "0123456789,")]) ||
            (name && strchr(name, '@')));
}

vx_err vx_database_target_parse(vx_database_target *target, const char *connection,
                                const char *password_path) {
    *target = (vx_database_target){0};
    VX_TRY(vx_libpq_load(&target->pq));
    target->options = target->pq.conninfoParse(connection, NULL);
    if (!target->options || has_misread_password(target, connection))
        return vx_fail(VX_ERR_INVALID,
                       "it is not a connection string such as host=HOST dbname=NAME user=USER or "
                       "postgresql://USER@HOST/NAME. Check its keywords, put a value with spaces "
                       "in single quotes, and in a URI percent-encode the password");
    const char *password = option(target, "password");
    target->lost_password = password && strcmp(password, VX_HIDDEN_PASSWORD) == 0;
    if (password_path && password && !target->lost_password)
        return vx_fail(VX_ERR_INVALID, "it has a password, and so has cluster.password_file");
    target->password_path = password_path ? vx_copy_string(password_path) : NULL;
    target->is_local = is_local(target);
    return VX_OK;
}

void vx_database_target_free(vx_database_target *target) {
    if (target->options)
        target->pq.conninfoFree(target->options);
    free(target->password_path);
    *target = (vx_database_target){0};
}

void vx_database_error_set(const char *text) {
    char line[VX_ERROR_MESSAGE_SIZE], escaped[VX_ERROR_MESSAGE_SIZE * 3 / 4];
    size_t size = 0;
    for (; *text && size < sizeof line - 1; text++)
        if (!strchr("\n\t ", *text))
            line[size++] = *text;
        else if (size && line[size - 1] != ' ')
            line[size++] = ' ';
    line[size] = '\0';
    vx_error_set("%s", vx_text_escape(escaped, sizeof escaped, vx_text_trim(line)));
}

static vx_err read_password(const char *path, vx_file *file) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_mode & S_IROTH)
        return vx_fail(VX_ERR_INVALID, "every user can read %s; run chmod o-r on it", path);
    VX_TRY(vx_file_read(path, MAX_PASSWORD_FILE, file));
    file->data[strcspn((char *)file->data, "\r\n")] = '\0';
    return VX_OK;
}

typedef struct option_list {
    const char *keywords[MAX_OPTIONS + 1], *values[MAX_OPTIONS + 1];
    size_t count;
} option_list;

/* Of two with one keyword, the later wins. */
static void add(option_list *list, const char *keyword, const char *value) {
    if (!value)
        return;
    VX_ASSERT(list->count < MAX_OPTIONS);
    list->keywords[list->count] = keyword;
    list->values[list->count++] = value;
}

vx_err vx_database_target_connect(const vx_database_target *target, PGconn **connection) {
    const vx_libpq *pq = &target->pq;
    vx_file password = {0};
    if (target->password_path)
        VX_TRY(
            vx_context(read_password(target->password_path, &password), "cluster.password_file"));
    const bool verifies = !target->is_local && !option(target, "sslmode");
    option_list list = {0};
    add(&list, "connect_timeout", "4");
    add(&list, "tcp_user_timeout", "8000");
    add(&list, "target_session_attrs", "read-write");
    add(&list, "gssencmode", "disable"); /* it would take the place of TLS */
    add(&list, "sslmode", verifies ? "verify-full" : NULL);
    for (const PQconninfoOption *each = target->options; each->keyword; each++)
        if (each->val && strcmp(each->val, VX_HIDDEN_PASSWORD) != 0)
            add(&list, each->keyword, each->val);
    add(&list, "password", (const char *)password.data);
    add(&list, "client_encoding", "UTF8");
    PGconn *made = pq->connectdbParams(list.keywords, list.values, false);
    if (password.data)
        sodium_memzero(password.data, password.size);
    vx_file_free(&password);
    if (pq->status(made) == CONNECTION_OK) {
        *connection = made;
        return VX_OK;
    }
    vx_database_error_set(pq->errorMessage(made));
    pq->finish(made);
    if (target->lost_password && !target->password_path)
        vx_error_prefix("cluster.database came from a backup, and has " VX_HIDDEN_PASSWORD
                        " in place of its password");
    if (verifies &&
        (strstr(vx_error_message(), "SSL") || strstr(vx_error_message(), "certificate")))
        vx_error_prefix("a remote database needs verified TLS, so set sslrootcert=FILE in "
                        "cluster.database, or another sslmode");
    return VX_ERR_IO;
}
