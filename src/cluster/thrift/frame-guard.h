/* Private to this folder: keeping a framed gateway from corrupting a write.
 *
 * A framed gateway takes the whole frame for each split key, attribute name and attribute value in
 * it, and may store that without complaint. It copies a value properly only if the value is not in
 * the frame that holds its length. So each value starts a new frame, where the server allows a call
 * to span frames; the others get no such value from us. */
#pragma once

#include "cluster/thrift/call.h"

/* The values of a request that frames put at risk. */
typedef struct {
    guint count;
    const char *empty; /* the name of an attribute with an empty value, or NULL */
} PsExposure;

PsExposure ps_exposure_of_family(const HbTColumnFamilyDescriptor *family);
PsExposure ps_exposure_of_table(const HbTTableDescriptor *table);

/* Comes before SEND. Sets the call's `frame_each_value`, or fails with PS_ERROR_UNSAFE_GATEWAY. */
gboolean ps_frame_guard(PsGateway *gateway, PsExposure exposure, PsCall *call, GError **error);

/* Comes after SEND, and fails in the same way if a frame is too large. `verb` is for the message.
 */
gboolean ps_frame_guard_size(const PsGateway *gateway, const PsCall *call, const char *verb,
                             GError **error);
