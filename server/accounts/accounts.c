#include "server/accounts/accounts.h"

vx_err vx_accounts_load(vx_accounts *accounts, vx_save *save) {
    accounts->store = vx_save_store(save);
    accounts->header = vx_save_settings_of(save);
    accounts->lists = (vx_lists){
        .store = accounts->store, .clock = &accounts->header->clock, .now = accounts->now};
    VX_TRY(vx_admit_rule_load(accounts->store, &accounts->admit_rule));
    VX_TRY(vx_roles_load(&accounts->roles, accounts->store));
    VX_TRY(vx_tokens_load(&accounts->tokens, accounts->store));
    return vx_lists_load(&accounts->lists);
}

void vx_accounts_free(vx_accounts *accounts) {
    vx_roles_free(&accounts->roles);
    vx_tokens_free(&accounts->tokens);
    vx_lists_free(&accounts->lists);
    vx_writer_free(&accounts->scratch);
}

const vx_role *vx_player_role(const vx_accounts *accounts, uint32_t player_number) {
    if (vx_is_token_author(player_number)) {
        const vx_token *token = vx_token_numbered(&accounts->tokens, player_number);
        return vx_role_or_lost(&accounts->roles, token ? token->role : "");
    }
    return accounts->players_are_admins ? accounts->roles.all.items[VX_RANK_ADMIN]
                                        : vx_role_of_member(&accounts->roles, player_number);
}

bool vx_number_may(const vx_accounts *accounts, uint32_t player_number, const char *permission) {
    return strcmp(permission, VX_ANYONE) == 0 ||
           (strcmp(permission, VX_OPERATOR_ONLY) != 0 &&
            vx_role_allows(&accounts->roles, vx_player_role(accounts, player_number), permission));
}

bool vx_may(const vx_accounts *accounts, const vx_identity *who, const char *permission) {
    return !vx_is_player(who) || vx_number_may(accounts, who->number, permission);
}
