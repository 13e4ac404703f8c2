#include "collector/kubeconfig/route.h"

#include <ctype.h>
#include <curl/curl.h>
#include <openssl/evp.h>
#include <stdlib.h>

#include "collector/kubeconfig/proxy.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/text.h"

enum { PEM_LIMIT = 4 * 1024 * 1024, ROUTE_LIST_LIMIT = 1000 };

struct builder {
    struct route *route;
    const struct config_entry *cluster;
    const struct config_entry *user;
    struct file_set *files;
    struct arena *arena;
};

/* Moves a malloc'd string into the arena. */
static const char *keep(struct builder *builder, char *text)
{
    const char *kept = arena_strdup(builder->arena, text);
    free(text);
    return kept;
}

/* Only the first problem is told. */
#define REFUSE(builder, ...) refuse(builder, must_format(__VA_ARGS__))
static void refuse(struct builder *builder, char *problem)
{
    if (!*builder->route->problem)
        builder->route->problem = arena_strdup(builder->arena, problem);
    free(problem);
}

static const char *text_of(struct builder *builder, const json_t *value, const char *key)
{
    if (json_is_array(value) || json_is_object(value))
        REFUSE(builder, "%s must be text", key);
    return json_is_string(value) ? arena_strdup(builder->arena, json_string_value(value)) : "";
}

static const char *text(struct builder *builder, const json_t *object, const char *key)
{
    return text_of(builder, json_object_get(object, key), key);
}

/* For what goes into a header or a URL. Editors and block scalars leave space around it. */
static const char *trimmed(struct builder *builder, const char *value, const char *key)
{
    value += strspn(value, " \t\r\n");
    size_t length = strlen(value);
    while (length > 0 && isspace((unsigned char)value[length - 1]))
        length--;
    if (strcspn(value, "\r\n") < length)
        REFUSE(builder, "%s has a line break in it", key);
    return arena_copy(builder->arena, value, length);
}

static const char *word(struct builder *builder, const json_t *object, const char *key)
{
    return trimmed(builder, text(builder, object, key), key);
}

static bool flag(struct builder *builder, const json_t *object, const char *key)
{
    const char *value = word(builder, object, key);
    bool set = false;
    if (*value && !boolean_parse(value, &set))
        REFUSE(builder, "%s must be true or false", key);
    return set;
}

static json_t *list(struct builder *builder, const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (value && !json_is_null(value) && !json_is_array(value))
        REFUSE(builder, "%s must be a list", key);
    return value;
}

static void append(struct builder *builder, struct string_list *strings, const char *item)
{
    if (strings->count == ROUTE_LIST_LIMIT) {
        REFUSE(builder, "a list has over %d items", ROUTE_LIST_LIMIT);
        return;
    }
    /* Doubles whenever the count is a power of two. */
    if ((strings->count & (strings->count - 1)) == 0) {
        const char **items = arena_alloc(builder->arena, (2 * strings->count + 1) * sizeof *items);
        for (size_t i = 0; i < strings->count; i++)
            items[i] = strings->items[i];
        strings->items = items;
    }
    strings->items[strings->count++] = item;
}

static void add_decoded(struct buffer *out, const char *base64)
{
    struct buffer packed = { 0 };
    for (; *base64; base64++)
        if (!isspace((unsigned char)*base64))
            buffer_add_char(&packed, *base64);
    while (packed.length % 4)
        buffer_add_char(&packed, '=');
    int length = EVP_DecodeBlock((unsigned char *)buffer_reserve(out, packed.length),
                                 (const unsigned char *)buffer_text(&packed), (int)packed.length);
    buffer_set_length(out, (size_t)MAX_OF(length, 0));
    buffer_free(&packed);
}

/* Reads KEY, which names a file, or KEY-data. */
static const char *pem(struct builder *builder, const struct config_entry *entry, const char *key)
{
    const char *data_key = keep(builder, must_format("%s-data", key));
    const char *data = json_string_value(json_object_get(entry->value, data_key));
    const char *path = file_beside(builder->arena, entry->path, text(builder, entry->value, key));
    bool embedded = data && *data;
    struct buffer content = { 0 };
    struct error err;
    if (embedded && *path) {
        REFUSE(builder, "%s and %s are both given; keep one", key, data_key);
    } else if (embedded) {
        add_decoded(&content, data);
    } else if (*path) {
        file_set_add(builder->files, path);
        if (file_read(path, PEM_LIMIT, &content, &err) < 0)
            REFUSE(builder, "%s: %s", key, err.message);
    }
    if ((embedded || *path) && !strstr(buffer_text(&content), "-----BEGIN "))
        REFUSE(builder, "%s is not PEM%s", embedded ? data_key : path,
               embedded ? " in base64" : "");
    return keep(builder, buffer_take(&content));
}

static const char *url_part(struct builder *builder, CURLU *url, CURLUPart part, unsigned flags)
{
    char *value = NULL;
    curl_url_get(url, part, &value, flags);
    size_t length = value ? strlen(value) : 0;
    while (length > 0 && value[length - 1] == '/')
        length--;
    const char *kept = arena_copy(builder->arena, value, length);
    curl_free(value);
    return kept;
}

static void read_proxy(struct builder *builder, const char *port)
{
    struct route *route = builder->route;
    const char *proxy = word(builder, builder->cluster->value, "proxy-url");
    if (!*proxy)
        proxy = proxy_from_environment(route->secure, route->host, port);
    else if (!text_starts_with(proxy, "http://") && !text_starts_with(proxy, "https://") &&
             !text_starts_with(proxy, "socks5://"))
        REFUSE(builder, "proxy-url must begin with http://, https:// or socks5://");
    /* As with kubectl, it is the SOCKS proxy that resolves the name. */
    route->proxy = text_starts_with(proxy, "socks5://")
                       ? keep(builder, must_format("socks5h%s", strchr(proxy, ':')))
                       : arena_strdup(builder->arena, proxy);
}

static void read_server(struct builder *builder, CURLU *url)
{
    struct route *route = builder->route;
    const char *server = word(builder, builder->cluster->value, "server");
    if (!*server)
        REFUSE(builder, "the cluster \"%s\" has no server", builder->cluster->name);
    bool uses_tls = *route->authority || *route->certificate || route->skip_verify;
    if (!strstr(server, "://"))
        server = keep(builder, must_format("%s://%s", uses_tls ? "https" : "http", server));
    bool parsed = curl_url_set(url, CURLUPART_URL, server, 0) == CURLUE_OK;
    const char *scheme = url_part(builder, url, CURLUPART_SCHEME, 0);
    route->secure = text_equal(scheme, "https");
    if (!parsed || !(route->secure || text_equal(scheme, "http"))) {
        REFUSE(builder, "the server of \"%s\" is not an http or https URL", builder->cluster->name);
        return;
    }
    const CURLUPart dropped[] = { CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY,
                                  CURLUPART_FRAGMENT };
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        curl_url_set(url, dropped[i], NULL, 0);
    route->server = route->url = url_part(builder, url, CURLUPART_URL, CURLU_NO_DEFAULT_PORT);
    const char *host = url_part(builder, url, CURLUPART_HOST, 0);
    const char *port = url_part(builder, url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    route->host = *host == '[' ? arena_copy(builder->arena, host + 1, strlen(host) - 2) : host;
    read_proxy(builder, port);

    const char *name = word(builder, builder->cluster->value, "tls-server-name");
    if (!*name || !route->secure)
        return;
    if (curl_url_set(url, CURLUPART_HOST, name, 0) != CURLUE_OK)
        REFUSE(builder, "tls-server-name is not a host name");
    route->url = url_part(builder, url, CURLUPART_URL, CURLU_NO_DEFAULT_PORT);
    route->connect_to = keep(builder, must_format("::%s:%s", host, port));
    append(builder, &route->headers, keep(builder, must_format("Host: %s:%s", host, port)));
}

static void add_header(struct builder *builder, const char *name, const json_t *value)
{
    const char *content = trimmed(builder, text_of(builder, value, name), name);
    if (*content)
        append(builder, &builder->route->headers,
               keep(builder, must_format("Impersonate-%s: %s", name, content)));
}

static void read_impersonation(struct builder *builder, const json_t *user)
{
    size_t before = builder->route->headers.count;
    add_header(builder, "User", json_object_get(user, "as"));
    bool named = builder->route->headers.count > before;
    add_header(builder, "Uid", json_object_get(user, "as-uid"));
    const json_t *groups = list(builder, user, "as-groups");
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_header(builder, "Group", json_array_get(groups, i));
    json_t *extra = json_object_get(user, "as-user-extra");
    for (void *at = json_object_iter(extra); at; at = json_object_iter_next(extra, at)) {
        struct buffer name = { 0 };
        buffer_add_text(&name, "Extra-");
        text_add_url_encoded(&name, json_object_iter_key(at));
        const json_t *values = list(builder, extra, json_object_iter_key(at));
        for (size_t i = 0; i < json_array_size(values); i++)
            add_header(builder, name.data, json_array_get(values, i));
        buffer_free(&name);
    }
    if (!named && builder->route->headers.count > before)
        REFUSE(builder, "as-uid, as-groups and as-user-extra need `as`");
}

static json_t *describe_cluster(struct builder *builder)
{
    static const char *const copied[] = { "server", "tls-server-name", "proxy-url" };
    const struct route *route = builder->route;
    const json_t *cluster = builder->cluster->value;
    json_t *description = json_object();
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        if (*word(builder, cluster, copied[i]))
            json_object_set_new(description, copied[i],
                                json_string(word(builder, cluster, copied[i])));
    if (route->skip_verify)
        json_object_set_new(description, "insecure-skip-tls-verify", json_true());
    if (route->no_compression)
        json_object_set_new(description, "disable-compression", json_true());
    size_t length = strlen(route->authority);
    unsigned char *base64 = must_calloc(length / 3 + 2, 4);
    if (EVP_EncodeBlock(base64, (const unsigned char *)route->authority, (int)length) > 0)
        json_object_set_new(description, "certificate-authority-data", json_string((char *)base64));
    free(base64);
    const json_t *extensions = json_object_get(cluster, "extensions");
    for (size_t i = 0; i < json_array_size(extensions); i++) {
        const json_t *extension = json_array_get(extensions, i);
        if (text_equal(text(builder, extension, "name"), "client.authentication.k8s.io/exec"))
            json_object_set_new(description, "config",
                                document_typed(builder->cluster->document,
                                               json_object_get(extension, "extension")));
    }
    return description;
}

static void read_exec(struct builder *builder, const json_t *config)
{
    struct exec_plugin *exec = &builder->route->exec;
    exec->command = text(builder, config, "command");
    exec->api_version = word(builder, config, "apiVersion");
    exec->install_hint = text(builder, config, "installHint");
    if (!*exec->command)
        REFUSE(builder, "exec has no command");
    if (strchr(exec->command, '/'))
        exec->command = file_beside(builder->arena, builder->user->path, exec->command);
    if (!text_equal(exec->api_version, "client.authentication.k8s.io/v1") &&
        !text_equal(exec->api_version, "client.authentication.k8s.io/v1beta1"))
        REFUSE(builder, "exec's apiVersion must be client.authentication.k8s.io/v1 or v1beta1");
    if (text_equal(word(builder, config, "interactiveMode"), "Always"))
        REFUSE(builder, "the plugin needs a terminal (interactiveMode: Always), and is given none");

    const json_t *arguments = list(builder, config, "args");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        append(builder, &exec->arguments, text_of(builder, json_array_get(arguments, i), "args"));
    const json_t *variables = list(builder, config, "env");
    for (size_t i = 0; i < json_array_size(variables); i++) {
        const json_t *variable = json_array_get(variables, i);
        append(builder, &exec->environment,
               keep(builder, must_format("%s=%s", text(builder, variable, "name"),
                                         text(builder, variable, "value"))));
    }
    json_t *info =
        json_pack("{s:s, s:s, s:{s:b, s:o*}}", "kind", "ExecCredential", "apiVersion",
                  exec->api_version, "spec", "interactive", false, "cluster",
                  flag(builder, config, "provideClusterInfo") ? describe_cluster(builder) : NULL);
    char *encoded = json_dumps(info, JSON_COMPACT);
    append(builder, &exec->environment,
           keep(builder, must_format("KUBERNETES_EXEC_INFO=%s", encoded ? encoded : "")));
    free(encoded);
    json_decref(info);
}

static void read_provider(struct builder *builder, const json_t *provider)
{
    struct route *route = builder->route;
    const char *name = word(builder, provider, "name");
    route->oidc = true;
    route->token = word(builder, json_object_get(provider, "config"), "id-token");
    if (!text_equal(name, "oidc"))
        REFUSE(builder, "the auth-provider \"%s\" is gone from kubectl; use its exec plugin", name);
    else if (!*route->token)
        REFUSE(builder, "the oidc auth-provider has no id-token; sign in with kubectl first");
}

static void read_credentials(struct builder *builder, const json_t *user)
{
    struct route *route = builder->route;
    route->token = word(builder, user, "token");
    route->token_file =
        file_beside(builder->arena, builder->user->path, text(builder, user, "tokenFile"));
    route->username = text(builder, user, "username");
    route->password = text(builder, user, "password");
    bool has_token = *route->token || *route->token_file;
    const json_t *provider = json_object_get(user, "auth-provider");
    const json_t *exec = json_object_get(user, "exec");
    if (has_token && (*route->username || *route->password))
        REFUSE(builder, "a token and a password are both given; keep one");
    if (!*route->certificate != !*route->key)
        REFUSE(builder, "client-certificate and client-key must be given together");
    if (json_is_object(provider) && json_is_object(exec))
        REFUSE(builder, "exec and auth-provider are both given; keep one");
    if (has_token || *route->username)
        return;
    if (json_is_object(provider))
        read_provider(builder, provider);
    else if (json_is_object(exec) && !*route->certificate)
        read_exec(builder, exec);
}

#define ROUTE_TEXTS(route)                                                                     \
    {                                                                                          \
        &(route)->context, &(route)->problem, &(route)->server, &(route)->host, &(route)->url, \
            &(route)->connect_to, &(route)->proxy, &(route)->authority, &(route)->certificate, \
            &(route)->key, &(route)->token, &(route)->token_file, &(route)->username,          \
            &(route)->password, &(route)->exec.command, &(route)->exec.api_version,            \
            &(route)->exec.install_hint,                                                       \
    }

void route_build(struct route *route, const char *context, const struct config_entry *cluster,
                 const struct config_entry *user, struct file_set *files, struct arena *arena)
{
    struct builder builder = { route, cluster, user, files, arena };
    *route = (struct route){ 0 };
    const char **texts[] = ROUTE_TEXTS(route);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = "";
    route->context = arena_strdup(arena, context);
    if (!cluster->value)
        REFUSE(&builder, "the context names the cluster \"%s\", which is not defined",
               cluster->name);
    if (!user->value && *user->name)
        REFUSE(&builder, "the context names the user \"%s\", who is not defined", user->name);

    route->skip_verify = flag(&builder, cluster->value, "insecure-skip-tls-verify");
    route->no_compression = flag(&builder, cluster->value, "disable-compression");
    route->authority = pem(&builder, cluster, "certificate-authority");
    route->certificate = pem(&builder, user, "client-certificate");
    route->key = pem(&builder, user, "client-key");
    if (route->skip_verify && *route->authority)
        REFUSE(&builder,
               "insecure-skip-tls-verify and a certificate authority are both given; keep one");
    CURLU *url = curl_url();
    read_server(&builder, url);
    curl_url_cleanup(url);
    read_impersonation(&builder, user->value);
    if (route->secure)
        read_credentials(&builder, user->value);
}

uint64_t route_hash(uint64_t seed, const struct route *route)
{
    const char *const *texts[] = ROUTE_TEXTS(route);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        seed = hash_text(seed, *texts[i]);
    const bool flags[] = { route->skip_verify, route->no_compression };
    seed = string_list_hash(hash_bytes(seed, flags, sizeof flags), &route->headers);
    return string_list_hash(string_list_hash(seed, &route->exec.arguments),
                            &route->exec.environment);
}

uint64_t string_list_hash(uint64_t seed, const struct string_list *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        seed = hash_text(seed, strings->items[i]);
    return hash_bytes(seed, &strings->count, sizeof strings->count);
}
