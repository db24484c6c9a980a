/* Parses the built-in data files on demand, so that a daemon with no cluster holds none of them. */
#include "model/data.h"

#include "base/log.h"
#include "base/yaml.h"

extern const char alerts_yaml[], catalogue_yaml[], config_yaml[], etcd_yaml[], phases_yaml[], policies_yaml[],
    texts_yaml[];

static struct {
    const char *name, *text;
    const cJSON *tree;
} files[] = {
    [DATA_ALERTS] = {"alerts.yaml", alerts_yaml}, [DATA_CATALOGUE] = {"catalogue.yaml", catalogue_yaml},
    [DATA_CONFIG] = {"config.yaml", config_yaml}, [DATA_ETCD] = {"etcd.yaml", etcd_yaml},
    [DATA_PHASES] = {"phases.yaml", phases_yaml}, [DATA_POLICIES] = {"policies.yaml", policies_yaml},
    [DATA_TEXTS] = {"texts.yaml", texts_yaml},
};

const cJSON *data_get(DataFile file, const char *path) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Arena lasting;
    LOCK(&lock);
    if (!files[file].tree) {
        ARENA_USE(&lasting);
        cJSON *tree;
        Error err;
        if (yaml_parse(files[file].name, files[file].text, strlen(files[file].text), &tree, &err) < 0) {
            log_error("bug: %s", err.text);
            abort();
        }
        files[file].tree = tree;
    }
    return json_get(files[file].tree, path);
}
