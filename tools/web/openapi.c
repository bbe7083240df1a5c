#include "web/openapi.h"

#include <jansson.h>
#include <microhttpd.h>

#include "core/text.h"
#include "web/bounds.h"

#define SCHEMAS "#/components/schemas/"

static const char *text_of(const json_t *command, const char *key) {
    const char *text = json_string_value(json_object_get(command, key));
    return text ? text : "";
}

/* A command is a list of words that begins with its name. */
static json_t *describe_command(const json_t *command) {
    json_t *name_words = json_array();
    for (const char *word = text_of(command, "name"); *word; word += strspn(word, " ")) {
        const size_t size = strcspn(word, " ");
        json_array_append_new(name_words, json_pack("{ss%}", "const", word, size));
        word += size;
    }
    const char *details = text_of(command, "details"), *keys = text_of(command, "keys");
    char *description = vx_format("%s%s%s%s%s", text_of(command, "help"), *details ? "\n\n" : "",
                                  details, *keys ? "\n\nThe answer: " : "", keys);
    json_t *schema =
        json_pack("{ss ss ss ss ss ss si so}", "title", text_of(command, "name"), "description",
                  description, "x-usage", text_of(command, "usage"), "x-permission",
                  text_of(command, "permission"), "x-group", text_of(command, "group"), "type",
                  "array", "minItems", (int)json_array_size(name_words), "prefixItems", name_words);
    free(description);
    return schema;
}

static json_t *described(const char *type, const char *description) {
    return json_pack("{ss ss}", "type", type, "description", description);
}

static json_t *describe_schemas(const json_t *commands) {
    json_t *each = json_array(), *command;
    size_t i;
    json_array_foreach (commands, i, command)
        json_array_append_new(each, describe_command(command));
    json_t *words = json_pack("{ss si s{s[ss]} so}", "type", "array", "maxItems", VX_WEB_MAX_WORDS,
                              "items", "type", "string", "number", "anyOf", each);
    json_t *run = json_pack("{ss sb s[{s[s]} {s[s]}] s{s{ss} so so so}}", "type", "object",
                            "additionalProperties", false, "oneOf", "required", "words", "required",
                            "line", "properties", "words", "$ref", SCHEMAS "Words", "line",
                            described("string", "The words as one line; quotes group them"),
                            "world", described("string", "Where it runs; by default main"), "text",
                            described("boolean", "Answer with `text`, for people, and `json`"));
    json_t *login = json_pack("{ss s[s] s{so}}", "type", "object", "required", "code", "properties",
                              "code", described("string", "What follows # in the link"));
    json_t *failure =
        json_pack("{ss s[ss] s{so so}}", "type", "object", "required", "error", "message",
                  "properties", "error", described("string", "The kind of failure"), "message",
                  described("string", "Its cause, for people"));
    return json_pack("{so so so s{ss} so}", "Words", words, "command", run, "login", login,
                     "logout", "type", "object", "Failure", failure);
}

static json_t *json_content(const char *schema) {
    return json_pack("{s{s{ss+}}}", "application/json", "schema", "$ref", SCHEMAS, schema);
}

static json_t *parameter(const char *name, const char *place, const char *description) {
    return json_pack("{ss ss ss sb s{ss}}", "name", name, "in", place, "description", description,
                     "required", strcmp(place, "path") == 0, "schema", "type", "string");
}

static json_t *describe_operation(const vx_web_route *route) {
    json_t *operation = json_pack("{ss s{s{ss s{s{}}} s{ss so}}}", "summary", route->summary,
                                  "responses", "200", "description", "Done", "content",
                                  route->gives ? route->gives : "application/json", "default",
                                  "description", "A failure", "content", json_content("Failure"));
    const char *name = strrchr(route->path, '/') + 1;
    if (route->open)
        json_object_set_new(operation, "security", json_pack("[{} {s[]}]", "token"));
    if (strcmp(route->method, "POST") == 0)
        json_object_set_new(operation, "requestBody",
                            json_pack("{sb so}", "required", true, "content", json_content(name)));
    if (route->prefix)
        json_object_set_new(operation, "parameters",
                            json_pack("[o]", parameter("rest", "path", "See the summary")));
    if (strcmp(name, "events") == 0)
        json_object_set_new(
            operation, "parameters",
            json_pack("[ooo]", parameter("kinds", "query", "Only these, with commas between"),
                      parameter("after", "query", "Resume after the event with this id"),
                      parameter("Last-Event-ID", "header", "The same, and it wins")));
    return operation;
}

static json_t *describe_paths(const vx_web_route *routes, size_t count) {
    json_t *paths = json_object();
    for (const vx_web_route *route = routes; route < routes + count; route++) {
        if (!route->summary)
            continue;
        char *path = vx_format("%s%s", route->path, route->prefix ? "{rest}" : "");
        char *method = vx_copy_string(route->method);
        vx_text_fold(method);
        json_object_set_new(paths, path, json_pack("{so}", method, describe_operation(route)));
        free(method);
        free(path);
    }
    return paths;
}

void vx_web_describe(vx_web_request *request, const vx_web_route *routes, size_t count) {
    vx_web_answer answer = VX_WEB_RUN(request, "server", "commands");
    if (answer.status == MHD_HTTP_OK) {
        json_t *commands = json_loads(answer.json, 0, NULL);
        json_t *document =
            json_pack("{ss s{ss ss} s[{s[]}] so s{s{s{ss ss}} so}}", "openapi", "3.1.0", "info",
                      "title", "voxeld", "version", "1", "security", "token", "paths",
                      describe_paths(routes, count), "components", "securitySchemes", "token",
                      "type", "http", "scheme", "bearer", "schemas", describe_schemas(commands));
        VX_ASSERT(document);
        free(answer.json);
        answer.json = json_dumps(document, JSON_INDENT(1));
        json_decref(document);
        json_decref(commands);
    }
    vx_web_reply_answer(request, &answer);
    vx_web_answer_free(&answer);
}
