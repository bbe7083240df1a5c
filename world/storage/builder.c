#include "world/storage/builder.h"

#include <lmdb.h>
#include <unistd.h>

#include "core/file.h"
#include "world/storage/record.h"

enum { BYTES_PER_TRANSACTION = 16 << 20, BYTES_PER_RECORD = 16 };

struct vx_builder {
    char *file;
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi tables[VX_TABLE_COUNT];
    size_t uncommitted;
};

static vx_err explain(const vx_builder *builder, int result) {
    return result ? vx_fail(VX_ERR_IO, "cannot write %s: %s; check the free disk space",
                            builder->file, mdb_strerror(result))
                  : VX_OK;
}

/* The map gets more room than one transaction can fill. */
static int begin(vx_builder *builder) {
    MDB_envinfo info;
    MDB_stat pages;
    mdb_env_info(builder->env, &info);
    mdb_env_stat(builder->env, &pages);
    builder->uncommitted = 0;
    int result = mdb_env_set_mapsize(builder->env, info.me_last_pgno * pages.ms_psize +
                                                       2 * (size_t)VX_STORE_MAX_RECORD);
    return result ? result : mdb_txn_begin(builder->env, NULL, 0, &builder->txn);
}

static int commit(vx_builder *builder) {
    int result = mdb_txn_commit(builder->txn);
    builder->txn = NULL;
    return result;
}

static vx_err start(vx_builder *builder) {
    VX_TRY(explain(builder, mdb_env_create(&builder->env)));
    mdb_env_set_maxdbs(builder->env, VX_TABLE_COUNT);
    VX_TRY(explain(builder,
                   mdb_env_open(builder->env, builder->file, MDB_NOSUBDIR | MDB_NOLOCK, 0660)));
    VX_TRY(explain(builder, begin(builder)));
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        VX_TRY(explain(builder, mdb_dbi_open(builder->txn, vx_table_name(table), MDB_CREATE,
                                             &builder->tables[table])));
    return VX_OK;
}

vx_err vx_builder_open(const char *directory, vx_builder **builder) {
    VX_TRY(vx_file_make_dirs(directory));
    char *file = vx_format("%s/" VX_DATA_FILE, directory);
    if (vx_file_exists(file)) {
        free(file);
        return vx_fail(VX_ERR_EXISTS, "%s holds a world already", directory);
    }
    *builder = VX_NEW(vx_builder);
    (*builder)->file = file;
    vx_err err = start(*builder);
    return err ? vx_builder_finish(*builder, err) : VX_OK;
}

vx_err vx_builder_add(vx_builder *builder, vx_table table, vx_bytes key, vx_bytes sealed) {
    MDB_val stored_key = {key.size, (void *)key.data};
    MDB_val value = {sealed.size, (void *)sealed.data};
    MDB_dbi dbi = builder->tables[table];
    int result = mdb_put(builder->txn, dbi, &stored_key, &value, MDB_APPEND);
    if (result == MDB_KEYEXIST) /* which here means that it is out of order */
        result = mdb_put(builder->txn, dbi, &stored_key, &value, MDB_NOOVERWRITE);
    if (result == MDB_KEYEXIST)
        return vx_fail(VX_ERR_EXISTS, "a record in \"%s\" comes twice", vx_table_name(table));
    VX_TRY(explain(builder, result));
    builder->uncommitted += BYTES_PER_RECORD + key.size + sealed.size;
    if (builder->uncommitted < BYTES_PER_TRANSACTION)
        return VX_OK;
    VX_TRY(explain(builder, commit(builder)));
    return explain(builder, begin(builder));
}

vx_err vx_builder_finish(vx_builder *builder, vx_err err) {
    if (!err)
        err = explain(builder, commit(builder));
    if (builder->txn)
        mdb_txn_abort(builder->txn);
    if (builder->env)
        mdb_env_close(builder->env);
    if (err)
        unlink(builder->file);
    free(builder->file);
    free(builder);
    return err;
}
