#include "cluster/thrift/gateway.h"

#include "cluster/thrift/call.h"
#include "cluster/thrift/sasl.h"
#include "net/check-options.h"

PsGateway *ps_gateway_new(const PsWireOptions *options, GCancellable *cancellable, GError **error)
{
    g_autoptr(PsAddress) address =
        ps_address_parse(options->url, PS_SCHEME_THRIFT, PS_GATEWAY_PORT, error);
    if (address == NULL || !ps_wire_check_options(options, address, error))
        return NULL;
    PsGateway model = {.options = options, .address = address, .timeout = options->timeout};
    return ps_gateway_dup(&model, cancellable);
}

PsGateway *ps_gateway_dup(const PsGateway *gateway, GCancellable *cancellable)
{
    PsGateway *copy = g_new0(PsGateway, 1);
    copy->connection = gateway->connection;
    copy->options = gateway->options;
    copy->address = ps_address_ref(gateway->address);
    g_set_object(&copy->cancellable, cancellable);
    copy->timeout = gateway->timeout;
    copy->protection = gateway->protection;
    copy->is_before_2_3 = gateway->is_before_2_3;
    copy->joins_frames = gateway->joins_frames;
    if (gateway->mode.carrier != PS_CARRIER_UNKNOWN)
        ps_gateway_set_mode(copy, gateway->mode);
    return copy;
}

void ps_gateway_free(PsGateway *gateway)
{
    if (gateway == NULL)
        return;
    g_clear_object(&gateway->client);
    ps_channel_free(gateway->channel);
    g_clear_object(&gateway->cancellable);
    ps_address_unref(gateway->address);
    g_free(gateway);
}

char *ps_gateway_describe(const PsGateway *gateway)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (gateway->mode.carrier == PS_CARRIER_FRAMES)
        g_strv_builder_add(builder, "framed");
    if (gateway->mode.compact)
        g_strv_builder_add(builder, "compact");
    if (ps_wire_uses_kerberos(gateway->options))
        g_strv_builder_add(builder, "Kerberos");
    if (gateway->protection != PS_PROTECTION_ANY)
        g_strv_builder_add(builder, ps_protection_name(gateway->protection));
    g_auto(GStrv) traits = g_strv_builder_end(builder);
    if (traits[0] == NULL)
        return g_strdup(gateway->address->origin);
    g_autofree char *list = g_strjoinv(", ", traits);
    return g_strdup_printf("%s (%s)", gateway->address->origin, list);
}
