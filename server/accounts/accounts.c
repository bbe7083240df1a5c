#include "server/accounts/accounts.h"

vx_err vx_accounts_load(vx_accounts *accounts, vx_save *save) {
    accounts->store = vx_save_store(save);
    accounts->header = vx_save_settings_of(save);
    VX_TRY(vx_roles_load(accounts));
    return vx_lists_load(accounts);
}

void vx_accounts_free(vx_accounts *accounts) {
    vx_roles_free(&accounts->roles);
    vx_lists_free(&accounts->lists);
    vx_writer_free(&accounts->scratch);
}
