#include "cluster/rpc/rights.h"

#include <string.h>

#include "base/error.h"
#include "cluster/rpc/servers.h"
#include "cluster/rpc/tables.h"

/* What HBase's AccessController asks for. A right in a wider scope serves too. */
typedef struct {
    const char *deed;
    Hb__Permission__Type scope;
    const char *rights; /* as `grant` spells them */
    gboolean needs_all; /* else any one of them will do */
} Need;

static Need need_of(const PsChange *change)
{
    switch (change->kind) {
    case PS_CHANGE_CREATE_NAMESPACE:
        return (Need){
            .deed = "create the namespace", .scope = HB__PERMISSION__TYPE__Global, .rights = "A"};
    case PS_CHANGE_CREATE:
        return (Need){.deed = "create", .scope = HB__PERMISSION__TYPE__Namespace, .rights = "CA"};
    case PS_CHANGE_SPLIT:
    case PS_CHANGE_MERGE:
    case PS_CHANGE_MOVE:
        return (Need){.deed = "split, merge or move the regions of",
                      .scope = HB__PERMISSION__TYPE__Table,
                      .rights = "A"};
    case PS_CHANGE_PIN:
        return (Need){.deed = "pin UIDs in",
                      .scope = HB__PERMISSION__TYPE__Table,
                      .rights = "RW",
                      .needs_all = TRUE};
    default:
        if (change->table == NULL && change->schema == NULL)
            return (Need){.deed = "alter the namespace",
                          .scope = HB__PERMISSION__TYPE__Global,
                          .rights = "A"};
        return (Need){.deed = "alter", .scope = HB__PERMISSION__TYPE__Table, .rights = "CA"};
    }
}

PsRpcCall ps_rights_probe(PsArena *arena)
{
    return (PsRpcCall){.request = &ps_arena_message(arena, Hb__HasUserPermissionsRequest,
                                                    PS_MESSAGE(has_user_permissions_request))
                                       ->base};
}

gboolean ps_rights_are_hbases_own(PsRpc *rpc, gboolean *own, GError **error)
{
    return ps_rpc_master_loads(rpc, "AccessController", own, error);
}

static Hb__Permission__Action action_of(char right)
{
    switch (right) {
    case 'R':
        return HB__PERMISSION__ACTION__READ;
    case 'W':
        return HB__PERMISSION__ACTION__WRITE;
    case 'C':
        return HB__PERMISSION__ACTION__CREATE;
    default:
        return HB__PERMISSION__ACTION__ADMIN;
    }
}

static Hb__Permission *make_permission(PsArena *arena, Hb__Permission__Type scope,
                                       const char *table, char right)
{
    Hb__Permission__Action *action = ps_arena_array(arena, Hb__Permission__Action, 1);
    *action = action_of(right);
    Hb__Permission *permission =
        ps_arena_message(arena, Hb__Permission, PS_MESSAGE(permission), .type = scope);
    if (scope == HB__PERMISSION__TYPE__Global)
        permission->global_permission =
            ps_arena_message(arena, Hb__GlobalPermission, PS_MESSAGE(global_permission),
                             .n_action = 1, .action = action);
    else if (scope == HB__PERMISSION__TYPE__Namespace)
        permission->namespace_permission = ps_arena_message(
            arena, Hb__NamespacePermission, PS_MESSAGE(namespace_permission), .n_action = 1,
            .action = action, .namespace_name = ps_table_name_to_message(arena, table)->namespace_);
    else
        permission->table_permission = ps_arena_message(
            arena, Hb__TablePermission, PS_MESSAGE(table_permission), .n_action = 1,
            .action = action, .table_name = ps_table_name_to_message(arena, table));
    return permission;
}

static gboolean ask(PsRpc *rpc, const Need *need, const char *subject, gboolean *may,
                    GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    gsize count = strlen(need->rights);
    Hb__HasUserPermissionsRequest request = {
        PS_MESSAGE(has_user_permissions_request), .n_permission = count,
        .permission = ps_arena_array(arena, Hb__Permission *, count)};
    for (gsize i = 0; i < count; i++)
        request.permission[i] = make_permission(arena, need->scope, subject, need->rights[i]);
    const Hb__HasUserPermissionsResponse *reply =
        ps_rpc_call_master(rpc, &request.base, arena, error);
    if (reply == NULL)
        return FALSE;
    gsize held = 0;
    for (gsize i = 0; i < reply->n_has_user_permission; i++)
        held += reply->has_user_permission[i] != 0;
    *may = held >= (need->needs_all ? count : 1);
    return TRUE;
}

static gboolean deny(const Need *need, const char *subject, GError **error)
{
    g_autofree char *space = ps_table_name_namespace(subject);
    g_autofree char *scope = need->scope == HB__PERMISSION__TYPE__Global ? g_strdup("")
                             : need->scope == HB__PERMISSION__TYPE__Table
                                 ? g_strdup_printf(", '%s'", subject)
                                 : g_strdup_printf(", '@%s'", space != NULL ? space : "default");
    return ps_fail(error, PS_ERROR_ACCESS_DENIED,
                   "this user may not %s %s; have an administrator run `grant 'USER', '%.*s'%s`",
                   need->deed, subject, need->needs_all ? (int)strlen(need->rights) : 1,
                   need->rights, scope);
}

/* Whoever creates a table gets every right on it. */
static gboolean deny_pins(PsRpc *rpc, const Need *need, const char *name, GError **error)
{
    g_autoptr(PsLiveTable) table = ps_live_table_new(name);
    return ps_rpc_read_states(&rpc->base, &table, 1, error) &&
           (table->state != PS_TABLE_ENABLED || deny(need, name, error));
}

/* Nothing can be granted on a namespace that is still to be made. */
static gboolean deny_create(PsRpc *rpc, const Need *need, const char *table, GError **error)
{
    g_autofree char *space = ps_table_name_namespace(table);
    gboolean exists = TRUE;
    if (space == NULL || !ps_rpc_has_namespace(&rpc->base, space, &exists, NULL) || exists)
        return deny(need, table, error);
    Need first = need_of(&(PsChange){.kind = PS_CHANGE_CREATE_NAMESPACE});
    return deny(&first, space, error);
}

gboolean ps_rights_check(PsRpc *rpc, const PsChange *change, GError **error)
{
    const char *subject = change->table != NULL    ? change->table
                          : change->schema != NULL ? change->schema->name
                                                   : change->namespace;
    Need need = need_of(change);
    gboolean may = subject == NULL;
    if (!may && !ask(rpc, &need, subject, &may, error))
        return FALSE;
    if (may)
        return TRUE;
    if (change->kind == PS_CHANGE_PIN)
        return deny_pins(rpc, &need, subject, error);
    return change->kind == PS_CHANGE_CREATE ? deny_create(rpc, &need, subject, error)
                                            : deny(&need, subject, error);
}
