/* A plugin's descriptor, checked and copied over zeros, so members it predates read as absent. */
#ifndef CORE_PLUGIN_MODULE_H
#define CORE_PLUGIN_MODULE_H

#include <keepsake/backend.h>
#include <keepsake/codec.h>
#include <keepsake/filter.h>
#include <keepsake/schema.h>

struct module {
    union {
        ks_plugin plugin;
        ks_backend backend;
        ks_filter filter;
        ks_codec codec;
        ks_schema schema;
    };
    void *library;  /* NULL if it is linked in. */
    ks_value *path; /* Likewise. */
    struct module *next;
};

const char *plugin_kind_name(ks_plugin_kind kind);

/* Whether `name` is 1 to 64 of a-z 0-9 _ -, as the names of plugins and slots are. */
bool is_plain_name(const char *name);

/* Copy `offered` into `module`, or say with KS_CONFIG why it cannot be used. */
ks_status module_adopt(struct module *module, const ks_plugin *offered, ks_error **err);

/* Of a codec's files. */
const char *module_extension(const struct module *module);

/* Ask a codec or a filter whether `bytes` are its own. */
ks_match module_recognise(const struct module *module, ks_span bytes);

/* An open instance of a module. All zeros is "none". */
struct instance {
    const struct module *module;
    void *self;
};

ks_status instance_open(struct instance *instance, const struct module *module, ks_call *call,
                        const ks_value *options, ks_error **err);
void instance_close(struct instance *instance);
ks_status instance_check(const struct instance *instance, ks_call *call, ks_error **err);

#endif
