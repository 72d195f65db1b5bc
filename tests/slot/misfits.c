/* Codecs that the loader must refuse, each under the name that a test gives this module's file. */
#include <keepsake/codec.h>
#include <keepsake/filter.h>

static ks_status refuse(void *self, ks_call *call, ks_span bytes, ks_buffer *into, ks_error **err)
{
    return KS_UNSUPPORTED;
}

static const ks_codec future = {{sizeof future, KS_ABI + 1, KS_PLUGIN_CODEC, .name = "future"}};
static const ks_codec hollow = {{sizeof hollow, KS_ABI, KS_PLUGIN_CODEC, .name = "hollow"}};
static const ks_filter impostor = {
    {sizeof impostor, KS_ABI, KS_PLUGIN_FILTER, .name = "impostor"}, refuse, refuse};

KS_PLUGIN_ENTRY(codec, future, future)
KS_PLUGIN_ENTRY(codec, hollow, hollow)
KS_PLUGIN_ENTRY(codec, impostor, impostor)
