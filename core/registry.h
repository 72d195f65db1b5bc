/* What the running game has registered by name, and the JSON files that options have named. */
#ifndef CORE_REGISTRY_H
#define CORE_REGISTRY_H

#include <keepsake/context.h>

struct function {
    ks_update_fn *run;
    void *user;
};

struct registry {
    struct monitor *lock;
    ks_value *values;
    ks_value *functions; /* Each a struct function, as bytes. */
    ks_value *files;     /* By path. */
};

ks_status registry_init(struct registry *registry);
void registry_free(struct registry *registry);

/* A snapshot of the values. The pointer differs once any has changed. */
ks_value *registry_values(struct registry *registry);

bool registry_function(struct registry *registry, const char *name, struct function *function);

/* A JSON file's value, read once however many slots name it. Fails with KS_CONFIG. */
ks_status registry_file(struct registry *registry, const char *path, ks_value **value,
                        ks_error **err);

#endif
