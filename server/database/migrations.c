#include "server/database/migrations.h"

#include "core/log.h"

enum { MIGRATION_TIMEOUT_S = 600 };

/* A change of a table gives way, and is tried again later, rather than hold up running servers. */
static const char begin_sql[] =
    "BEGIN; SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(1987016805); "
    "SET LOCAL lock_timeout = '2s'; DO $$ BEGIN "
    "IF to_regnamespace('voxeld') IS NULL THEN CREATE SCHEMA voxeld; END IF; END $$; "
    "CREATE TABLE IF NOT EXISTS voxeld.migrations (name text PRIMARY KEY, release text NOT NULL, "
    "required boolean NOT NULL DEFAULT false, applied_at timestamptz NOT NULL DEFAULT now())";

typedef struct plan {
    vx_pq_connection *connection;
    const vx_migration *all;
    size_t count, missing;
    bool *applied;
    vx_writer answer;
} plan;

static vx_err query(plan *self, const vx_pq_statement *statement, vx_sql_rows *rows) {
    self->answer.size = 0;
    VX_TRY(vx_pq_connection_run(self->connection, statement, 1, &self->answer));
    *rows = vx_sql_rows_of(vx_writer_bytes(&self->answer));
    return VX_OK;
}

static vx_err read_applied(plan *self) {
    vx_sql_rows rows;
    VX_TRY(query(self,
                 &(vx_pq_statement){.sql = "SELECT name, release, required FROM voxeld.migrations"},
                 &rows));
    while (vx_sql_next_row(&rows)) {
        char name[128], release[64];
        vx_sql_get_text(&rows, name, sizeof name);
        vx_sql_get_text(&rows, release, sizeof release);
        const bool required = vx_sql_get_bool(&rows);
        VX_TRY(vx_sql_check(&rows));
        size_t i = 0;
        while (i < self->count && strcmp(self->all[i].name, name) != 0)
            i++;
        if (i == self->count && required)
            return vx_fail(VX_ERR_REFUSED, "its tables need voxeld %s or later, and this is %s",
                           release, VX_VERSION);
        if (i < self->count && !self->applied[i]) {
            self->applied[i] = true;
            self->missing--;
        }
    }
    return VX_OK;
}

static vx_err apply(plan *self, const vx_migration *migration) {
    vx_pq_statement note = {.sql = "INSERT INTO voxeld.migrations (name, release) VALUES ($1, $2)"};
    vx_sql_put_text(&note.params, migration->name);
    vx_sql_put_text(&note.params, VX_VERSION);
    const vx_err err = query(self, &note, &(vx_sql_rows){0});
    vx_writer_free(&note.params);
    VX_TRY(err);
    return vx_context(vx_pq_connection_run_script(self->connection, migration->sql), "%s",
                      migration->name);
}

static vx_err apply_missing(plan *self) {
    VX_TRY(vx_pq_connection_run_script(self->connection, begin_sql));
    VX_TRY(read_applied(self)); /* another server may have been first */
    for (size_t i = 0; i < self->count; i++)
        if (!self->applied[i])
            VX_TRY(apply(self, &self->all[i]));
    VX_TRY(vx_pq_connection_run_script(self->connection, "COMMIT"));
    if (self->missing)
        vx_log_info("cluster: the database's tables are now at %s",
                    self->all[self->count - 1].name);
    return VX_OK;
}

static vx_err migrate(plan *self) {
    vx_sql_rows rows;
    VX_TRY(query(self,
                 &(vx_pq_statement){.sql = "SELECT to_regclass('voxeld.migrations') IS NOT NULL, "
                                           "getdatabaseencoding() IN ('UTF8', 'SQL_ASCII')"},
                 &rows));
    vx_sql_next_row(&rows);
    const bool has_tables = vx_sql_get_bool(&rows), holds_any_text = vx_sql_get_bool(&rows);
    VX_TRY(vx_sql_check(&rows));
    if (!holds_any_text)
        return vx_fail(VX_ERR_REFUSED, "it must be created with the encoding UTF8");
    if (has_tables)
        VX_TRY(read_applied(self));
    if (!self->missing)
        return VX_OK;
    self->connection->patience_s = MIGRATION_TIMEOUT_S;
    const vx_err err = vx_context(apply_missing(self), "cannot make its tables");
    self->connection->patience_s = VX_SILENCE_TIMEOUT_S;
    return err == VX_ERR_INVALID ? VX_ERR_REFUSED : err;
}

vx_err vx_migrate(vx_pq_connection *connection, const vx_migration *migrations, size_t count) {
    plan self = {connection, migrations, count, count, .applied = vx_alloc(count, sizeof(bool))};
    const vx_err err = migrate(&self);
    free(self.applied);
    vx_writer_free(&self.answer);
    return err;
}
