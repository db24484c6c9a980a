/* What a credential plugin is told, and what its answer means. No error quotes its standard output. */
#include "kube/exec_plugin.h"

#include "base/clock.h"
#include "base/redact.h"
#include "base/text.h"
#include "kube/subprocess.h"
#include <ctype.h>

enum { OUTPUT_LIMIT = 4 << 20, QUOTE_LIMIT = 400 };

bool exec_plugin_applies(const KubeConfig *config) {
    return config->exec.command && !config->token && !config->token_file && !config->username && !config->certificate &&
           !config->certificate_file && !text_after(config->server, "http://");
}

static bool has_terminal(void) {
    return isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static const char *one_line(const char *text) {
    char *line = text_cut(text_trim(text), QUOTE_LIMIT);
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    return line;
}

static bool is_installed(const char *command) {
    if (strchr(command, '/'))
        return access(command, X_OK) == 0;
    Strings folders = strings_split(text_or(getenv("PATH"), "/bin:/usr/bin"), ':');
    VEC_EACH(folder, &folders)
        if (access(arena_printf("%s/%s", text_or(*folder, "."), command), X_OK) == 0)
            return true;
    return false;
}

static int check_startable(const ExecPlugin *exec, Error *err) {
    if (!is_installed(exec->command))
        return error_set(err, -ENOENT, "exec.command %s is not found or not executable; %s", exec->command,
                         one_line(text_or(exec->install_hint, "install it, or correct the path")));
    if (text_equal(exec->interactive_mode, "Always") && !has_terminal())
        return error_set(err, -ENOTTY,
                         "exec.interactiveMode is Always, but there is no terminal; use IfAvailable or Never");
    return 0;
}

int exec_plugin_check(const KubeConfig *config, Error *err) {
    const ExecPlugin *exec = &config->exec;
    if (!exec->command)
        return error_set(err, -EINVAL, "exec.command is not set; name the program to run");
    if (!text_equal(exec->api_version, EXEC_API_V1) && !text_equal(exec->api_version, EXEC_API_V1BETA1))
        return error_set(err, -EINVAL, "exec.apiVersion is \"%s\"; use " EXEC_API_V1 " or " EXEC_API_V1BETA1,
                         text_or(exec->api_version, ""));
    const char *mode = exec->interactive_mode;
    if (!text_equal(mode, "Never") && !text_equal(mode, "IfAvailable") && !text_equal(mode, "Always"))
        return error_set(err, -EINVAL, "exec.interactiveMode is \"%s\"; set it to Never, IfAvailable or Always",
                         text_or(mode, ""));
    return exec_plugin_applies(config) ? check_startable(exec, err) : 0;
}

static const char *exec_info(const KubeConfig *config, const char *ca, bool interactive) {
    cJSON *cluster = NULL;
    if (config->exec.provide_cluster_info) {
        cluster = json_make("{'server': %s, 'tls-server-name': %s, 'certificate-authority-data': %s, 'proxy-url': %s,"
                            " 'config': %p}",
                            config->server, config->tls_server_name, ca ? base64_encode(ca, strlen(ca)) : NULL,
                            config->proxy_url, config->exec.cluster_extension);
        json_set_member(cluster, "insecure-skip-tls-verify", config->insecure ? cJSON_CreateTrue() : NULL);
    }
    return json_print(
        json_make("{'apiVersion': %s, 'kind': 'ExecCredential', 'spec': {'interactive': %c, 'cluster': %p}}",
                  config->exec.api_version, interactive, cluster));
}

static Subprocess describe_process(const KubeConfig *config, const char *ca) {
    const ExecPlugin *exec = &config->exec;
    Subprocess process = {
        .on_terminal = !text_equal(exec->interactive_mode, "Never") && has_terminal(),
        .timeout = exec->timeout,
        .output_limit = OUTPUT_LIMIT,
    };
    if (!process.timeout)
        process.timeout = process.on_terminal ? 5 * MINUTE : MINUTE;
    VEC_PUSH(&process.arguments, exec->command);
    VEC_EACH(argument, &exec->arguments)
        VEC_PUSH(&process.arguments, *argument);
    process.environment = environment_inherited();
    VEC_EACH(variable, &exec->environment)
        environment_set(&process.environment, *variable);
    environment_set(&process.environment,
                    arena_printf("KUBERNETES_EXEC_INFO=%s", exec_info(config, ca, process.on_terminal)));
    return process;
}

static int read_answer(const ExecPlugin *exec, const char *output, ExecCredential *out, Error *err) {
    cJSON *answer = NULL;
    int r = json_parse(output, strlen(output), &answer, err);
    if (r < 0)
        return error_wrap(err, r, "its output is not an ExecCredential in JSON");
    if (!text_equal(json_string(answer, "kind"), "ExecCredential") ||
        !text_equal(json_string(answer, "apiVersion"), exec->api_version))
        return error_set(err, -EINVAL, "its output is not an ExecCredential of %s; check exec.apiVersion",
                         exec->api_version);
    const cJSON *status = json_member(answer, "status");
    const char *expiry = json_string(status, "expirationTimestamp");
    *out = (ExecCredential){
        .token = text_or(text_trim(json_string(status, "token")), NULL),
        .pair = {text_or(json_string(status, "clientCertificateData"), NULL),
                 text_or(json_string(status, "clientKeyData"), NULL)},
        .expires = time_parse(expiry),
    };
    if (expiry && !out->expires)
        return error_set(err, -EINVAL, "status.expirationTimestamp is not an RFC 3339 time");
    bool has_pair = out->pair.certificate || out->pair.key;
    if (!has_pair && !out->token)
        return error_set(err, -EINVAL, "its status has neither a token nor a client certificate");
    r = has_pair ? certificate_check_pair(&out->pair, err) : 0;
    if (r < 0)
        return error_wrap(err, r, "status.clientCertificateData with status.clientKeyData");
    return out->token ? credential_check_line("status.token", out->token, err) : 0;
}

/* A plugin may print the credentials that the kubeconfig hands it. Only a variable's name tells which those are. */
static const char *without_secrets(const ExecPlugin *exec, const char *words) {
    static const char *const signs[] = {"secret", "token", "pass", "key"};
    VEC_EACH(variable, &exec->environment) {
        size_t name_size = strcspn(*variable, "=");
        ARRAY_EACH(sign, signs)
            if (strcasestr(arena_copy(*variable, name_size), *sign))
                words = redact_quote(words, text_after(*variable + name_size, "="));
    }
    return words;
}

int exec_plugin_run(const KubeConfig *config, const char *ca, const atomic_bool *stop, ExecCredential *out,
                    Error *err) {
    Subprocess process = describe_process(config, ca);
    process.stop = stop;
    SubprocessOutput output = {0};
    int r = check_startable(&config->exec, err);
    if (r >= 0)
        r = subprocess_run(&process, &output, err);
    if (r >= 0)
        r = read_answer(&config->exec, output.out, out, err);
    if (r >= 0)
        return 0;
    const char *complaint = one_line(without_secrets(&config->exec, text_or(output.err, "")));
    return error_set(err, r, "credential plugin %s: %s%s%s", config->exec.command, err ? err->text : "",
                     *complaint ? "; it said: " : "", complaint);
}
