/* `onecloudd compose` prepares one component of a platform that runs under Docker Compose, with no Kubernetes.
 * The config files are the only store: one that exists is never changed, and its passwords are put on the servers.
 * So a file is written before its logins are made, and a step that was cut short can be run again. */
#include "commands.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "model/accounts.h"
#include "model/data.h"
#include "model/names.h"
#include "model/spec.h"
#include "objects/config_file.h"
#include "phases/identity.h"
#include "phases/phases.h"
#include "servers/databases.h"
#include <signal.h>

enum { FILE_LIMIT = 1 << 20 };

typedef struct Options {
    const char *component, *step, *folder, *host, *user, *password, *password_file;
    int port;
    Settings settings;
} Options;

#define AT(field) offsetof(Options, field)
static const Flag flags[] = {
    {"component", flag_string, AT(component), NULL, "The component, such as keystone or region"},
    {"step", flag_string, AT(step), "init", "init, before the component starts, or post-init, once it answers"},
    {"config-dir", flag_string, AT(folder), ".", "The folder that holds etc/yunion"},
    {"mysql-host", flag_string, AT(host), "mysql", "The MySQL server"},
    {"mysql-port", flag_positive, AT(port), "3306", "Its port"},
    {"mysql-user", flag_string, AT(user), "root", "Its administrator"},
    {"mysql-password-file", flag_string, AT(password_file), NULL,
     "A file with the password; else MYSQL_PASSWORD is used"},
    {"mysql-password", flag_string, AT(password), NULL,
     "The password itself, which other users of the machine can see"},
    {"connect-to", flag_connect_to, AT(settings.connect_to), NULL,
     "HOST:PORT:ADDRESS:PORT, as for curl; may be repeated"},
    {"debug", flag_bool, AT(settings.debug), "false", "Log each REST request, without its body"},
    {0},
};

static const char *config_path(const Options *options, const cJSON *row) {
    return arena_printf("%s%s/%s", options->folder, json_string(row, "config.folder") ?: "/etc/yunion",
                        json_string(row, "config.folder") ? json_string(row, "config.file")
                                                          : arena_printf("%s.conf", json_string(row, "name")));
}

static const char *read_config_file(const void *options, const cJSON *row) {
    char *text;
    return file_read(config_path(options, row), FILE_LIMIT, &text, NULL, NULL) == 0 ? text : NULL;
}

/* A file that exists but cannot be read must not pass for a missing one, or its passwords would be replaced. */
static int check_files(const Options *options, Error *err) {
    JSON_EACH(row, data_get(DATA_CATALOGUE, "components")) {
        char *text;
        int r = file_read(config_path(options, row), FILE_LIMIT, &text, NULL, err);
        if (r < 0 && r != -ENOENT)
            return r;
    }
    return 0;
}

static int write_unless_there(const char *path, const char *text, Error *err) {
    if (access(path, F_OK) == 0)
        return 0;
    return file_make_folder(arena_copy(path, strrchr(path, '/') - path), 0755, err)
               ?: file_write(path, text, strlen(text), 0600, err);
}

static int find_password(Options *options, Error *err) {
    if (options->password) {
        char *argument = (char *)options->password; /* in argv */
        options->password = arena_strdup(argument);
        memset(argument, 'x', strlen(argument));
        log_warn("--mysql-password shows in the list of processes for a moment; use --mysql-password-file or "
                 "MYSQL_PASSWORD");
    }
    char *text = NULL;
    int r = options->password_file ? file_read(options->password_file, FILE_LIMIT, &text, NULL, err) : 0;
    if (r == 0 && text) {
        text[strcspn(text, "\r\n")] = '\0';
        options->password = text_after(text, UTF8_BOM) ?: text;
    }
    options->password = options->password ?: getenv("MYSQL_PASSWORD");
    return r;
}

static int build_model(const Options *options, const Model **model, Strings *secrets, Error *err) {
    const char *bootstrap = json_string(accounts_in_file(read_config_file(options, json_make("{'name': 'keystone'}"))),
                                        "bootstrapPassword");
    if (!bootstrap &&
        (!text_equal(options->component, "keystone") || read_config_file(options, json_make("{'name': 'keystone'}"))))
        return error_set(
            err, -ENOENT,
            "%s/etc/yunion/keystone.conf has no bootstrap_admin_user_password; run the step init of keystone first",
            options->folder);
    const cJSON *cluster = json_make(
        "{'metadata': {'name': %s, 'namespace': 'onecloud'}, 'spec': {'productVersion': 'CMP', 'loadBalancerEndpoint':"
        " '127.0.0.1', 'keystone': {'bootstrapPassword': %s}, 'mysql': {'host': %s, 'port': %d, 'username': %s, "
        "'password': %s}},"
        " 'status': {'region': {'ZoneId': 'zone0'}}}",
        COMPOSE_CLUSTER, bootstrap ?: password_new(), options->host, options->port, options->user, options->password);
    cJSON *spec = spec_with_defaults(cluster), *accounts = json_make("{}");
    accounts_complete(accounts, (FileSource){read_config_file, options}, NULL);
    secrets_collect(spec, secrets);
    secrets_collect(accounts, secrets);
    *model = model_build(&(ModelInput){&options->settings, .cluster = cluster, .spec = spec, .accounts = accounts});
    return spec_check(COMPOSE_CLUSTER, spec, err);
}

/* service.crt comes last, so a set that was cut short is made again. */
static int write_certificates(const Options *options, const Model *model, Error *err) {
    static const char *const names[] = {"ca.key", "ca.crt", "service.key", "service.crt"};
    const char *folder = arena_printf("%s/etc/yunion/pki", options->folder);
    if (access(arena_printf("%s/service.crt", folder), F_OK) == 0)
        return 0;
    cJSON *secret = NULL;
    int r = certificate_secret_make(&(CertificateView){model, .now = clock_wall()}, SECRET_SERVICE, CERTIFICATE_ISSUE,
                                    &secret, err);
    r = r ?: file_make_folder(folder, 0755, err);
    ARRAY_EACH(name, names) {
        const char *text = text_or(secret_value(secret, *name), "");
        r = r
                ?: file_write(arena_printf("%s/%s", folder, *name), text, strlen(text),
                              strstr(*name, ".key") ? 0600 : 0644, err);
    }
    return r;
}

static int write_files(const Options *options, const Model *model, const Component *component, Error *err) {
    const Component *owners[] = {component->login_owner, component->file_owner};
    int r = write_certificates(options, model, err);
    ARRAY_EACH(owner, owners) {
        ConfigFile file;
        if (r == 0 && *owner && (*owner)->file_owner)
            r = config_file_render(*owner, &file, err)
                    ?: write_unless_there(config_path(options, (*owner)->row), file.text, err);
    }
    if (r == 0 && text_equal(component->name, "keystone"))
        r = write_unless_there(arena_printf("%s/etc/yunion/rcadmin", options->folder), admin_exports(model), err);
    return r;
}

/* A password that the file lacks would be a new one, and setting it would lock the component out. */
static int check_logins(const Options *options, const Component *owner, Error *err) {
    static const char *const logins[][2] = {{"db.password", "sql_connection"}, {"password", "admin_password"}};
    const cJSON *found = owner ? accounts_in_file(read_config_file(options, owner->row)) : NULL;
    ARRAY_EACH(login, logins)
        if (owner && json_get(owner->account, (*login)[0]) && text_empty(json_string(found, (*login)[0])))
            return error_set(err, -EINVAL, "%s has no password in %s; add it, or delete the file",
                             config_path(options, owner->row), (*login)[1]);
    return 0;
}

static int step_init(const Options *options, Site *site, const Component *component, Error *err) {
    const cJSON *account = component->account;
    int r = write_files(options, site->model, component, err) ?: check_logins(options, component->login_owner, err);
    if (r == 0 && json_get(account, "db"))
        r = mysql_ensure(site, json_get(account, "db"), json_string(account, "secondDatabase"), PASSWORD_SET, err);
    if (r == 0 && json_get(account, "username"))
        r = identity_ensure_user(site, account, PASSWORD_SET, false, err);
    JSON_EACH(entry, json_get(component->row, "register"))
        r = r ?: identity_register_entry(site, component, entry, err);
    return r;
}

static int step_post_init(Site *site, const Component *component, Error *err) {
    int r = identity_ensure_region(site, json_string(site->model->input.spec, "region"), err);
    JSON_EACH(phase, json_get(component->row, "phases"))
        r = r ?: phase_run(site, component, phase->valuestring, err);
    return r;
}

static int add_console_user(Site *site, Error *err) {
    const char *name = getenv("CLIMC_DEFAULT_USER"), *password = getenv("CLIMC_DEFAULT_USER_PASSWORD");
    if (text_empty(name))
        return 0;
    if (text_empty(password))
        return error_set(err, -EINVAL, "CLIMC_DEFAULT_USER is set, so set CLIMC_DEFAULT_USER_PASSWORD too");
    return identity_ensure_user(site, json_make("{'username': %s, 'password': %s}", name, password), PASSWORD_KEEP,
                                true, err);
}

static int run_step(const Options *options, const Model *model, Arena *arena, Error *err) {
    const Component *component = model_find(model, options->component);
    Loop *loop;
    int r = loop_new("io", &loop, err);
    if (r < 0)
        return r;
    Session session = {0};
    Site site = {model, .http = http_new(loop), .session = &session, .status = json_make("{}"), .arena = arena};
    r = text_equal(options->step, "init") ? step_init(options, &site, component, err)
                                          : step_post_init(&site, component, err);
    if (r == 0 && text_equal(component->name, "climc"))
        r = add_console_user(&site, err);
    session_clear(&session);
    http_free(site.http);
    loop_free(loop);
    return r;
}

static int check_options(const Options *options, const CommandLine *line, Error *err) {
    const cJSON *row = json_find(data_get(DATA_CATALOGUE, "components"), "name", text_or(options->component, ""));
    if (line->arguments.count > 0)
        return error_set(err, -EINVAL, "it takes only flags; see --help");
    if (!row || text_equal(options->component, "monitor-stack"))
        return error_set(err, -EINVAL, "--component must name a component, such as keystone or region");
    if (!text_equal(options->step, "init") && !text_equal(options->step, "post-init"))
        return error_set(err, -EINVAL, "--step must be init or post-init");
    return 0;
}

int compose_main(int argc, char **argv) {
    ARENA_SCOPE(arena);
    Options options = {0};
    CommandLine line;
    int status = command_parse("Usage: onecloudd compose --component=NAME [FLAGS]\n\n"
                               "Prepares one component of a platform that runs under Docker Compose.",
                               (FlagSet){flags, &options}, argc, argv, &line);
    if (status >= 0)
        return status;
    log_setup("onecloudd", LOG_TEXT, 0);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    Error err;
    const Model *model = NULL;
    Strings secrets = {0};
    int r = check_options(&options, &line, &err) ?: find_password(&options, &err);
    status = r < 0 ? 2 : 1;
    r = r ?: check_files(&options, &err);
    r = r ?: build_model(&options, &model, &secrets, &err);
    r = r ?: run_step(&options, model, &arena, &err);
    if (r < 0)
        log_error("compose: %s", redact(err.text, &secrets));
    return r < 0 ? status : 0;
}
