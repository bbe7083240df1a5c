#include "server/scripts/runtime/script.h"

const char *vx_script_error_message(const vx_script *script) {
    static const char *const words[] = {"mods", "data", "user"};
    for (size_t i = 0; i < VX_COUNT(words) && script->origin->directories[i]; i++) {
        const char *directory = script->origin->directories[i];
        const size_t length = strlen(directory);
        const char *message = vx_error_message(), *found = strstr(message, directory);
        if (found && found[length] == '/')
            vx_error_set("%.*s%s%s", (int)(found - message), message, words[i], found + length);
    }
    return vx_error_message();
}
