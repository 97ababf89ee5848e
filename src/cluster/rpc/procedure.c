#include "cluster/rpc/procedure.h"

#include "base/error.h"

/* A look comes after this share of the time so far, so the end is seen that much late at most. */
#define PAUSE_DIVISOR 20
#define SHORTEST_PAUSE (10 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE G_TIME_SPAN_SECOND
#define PAUSE_AFTER_FAULT (100 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    const char *method;
    guint64 id;
    GError *failure; /* of the procedure itself, which is final */
} Procedure;

/* Zero means "no nonce". */
static guint64 random_nonce(void)
{
    return ((guint64)g_random_int() << 32 | g_random_int()) | 1;
}

PsJob ps_job_begin(PsRpc *rpc, PsChange *const *changes, guint count)
{
    PsJob job = {.rpc = rpc,
                 .changes = changes,
                 .count = count,
                 .nonce_group = random_nonce(),
                 .nonce = random_nonce(),
                 .began = g_get_monotonic_time(),
                 .deadline = ps_pool_deadline(&rpc->pool)};
    rpc->pool.timeout = MIN(rpc->pool.timeout, rpc->pool.options->timeout);
    return job;
}

void ps_job_end(PsJob *job)
{
    job->rpc->pool.timeout = job->deadline.allowed;
}

/* Fails once the job's time is over. */
static gboolean pause_job(PsJob *job, GTimeSpan at_least, GError **error)
{
    GTimeSpan share = (g_get_monotonic_time() - job->began) / PAUSE_DIVISOR;
    PsDeadline pause = ps_deadline_within(&job->deadline, CLAMP(share, at_least, LONGEST_PAUSE));
    ps_deadline_wait(&pause, -1, 0, NULL);
    PsPool *pool = &job->rpc->pool;
    pool->timeout = CLAMP(job->deadline.end - g_get_monotonic_time(), 1, pool->timeout);
    return ps_deadline_check(&job->deadline, error) ||
           (error != NULL && ps_error_is(*error, PS_ERROR_TIMEOUT) &&
            ps_fail_within(error, "HBase is still at work, and a rerun is safe: "));
}

gboolean ps_job_wait(PsJob *job, PsLookAtJob look, gpointer data, GError **error)
{
    for (GTimeSpan pause = SHORTEST_PAUSE; pause_job(job, pause, error);) {
        g_autoptr(GError) cause = NULL;
        gboolean done = FALSE;
        if (!look(job, data, &done, &cause) && !ps_error_may_pass(cause))
            return ps_fail_with(error, &cause);
        if (done)
            return TRUE;
        pause = cause != NULL ? PAUSE_AFTER_FAULT : SHORTEST_PAUSE;
    }
    return FALSE;
}

static gboolean look_at_procedure(const PsJob *job, gpointer data, gboolean *done, GError **error)
{
    Procedure *procedure = data;
    g_autoptr(PsArena) arena = ps_arena_new();
    Hb__GetProcedureResultRequest request = {PS_MESSAGE(get_procedure_result_request),
                                             .proc_id = procedure->id};
    const Hb__GetProcedureResultResponse *reply =
        ps_rpc_call_master(job->rpc, &request.base, arena, error);
    if (reply == NULL)
        return FALSE;
    *done = reply->state != HB__GET_PROCEDURE_RESULT_RESPONSE__STATE__RUNNING;
    if (*done && reply->state != HB__GET_PROCEDURE_RESULT_RESPONSE__STATE__FINISHED)
        g_set_error(&procedure->failure, PS_ERROR, PS_ERROR_CONNECTION_LOST,
                    "the master no longer knows how %s ended; a rerun is safe", procedure->method);
    else if (*done && reply->exception != NULL) {
        const Hb__GenericExceptionMessage *thrown = reply->exception->generic_exception;
        ps_rpc_fail_refused(procedure->method, thrown != NULL ? thrown->class_name : NULL,
                            thrown != NULL ? thrown->message : NULL, &procedure->failure);
    }
    return TRUE;
}

/* Zero where there is none: HBase 1 answers most requests only when it has done them. */
static guint64 procedure_id(const ProtobufCMessage *reply)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(reply->descriptor, "proc_id");
    return G_STRUCT_MEMBER(guint64, reply, field->offset);
}

static gboolean send_once(PsJob *job, PsBuildRequest build, Procedure *procedure, GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    PsRpcCall call = {0};
    if (!build(job, arena, &call.request, error))
        return FALSE;
    if (call.request == NULL)
        return TRUE;
    procedure->method = ps_rpc_method_of(call.request).method->name;
    gboolean answered = ps_rpc_ask_master(job->rpc, &call, 1, arena, error);
    /* A master that is stopping may have stored the procedure before it refused. */
    job->may_have_run = job->may_have_run || (!answered && call.began != 0);
    if (!answered || !ps_rpc_check(&call, error))
        return FALSE;
    procedure->id = procedure_id(call.reply);
    return TRUE;
}

static gboolean send_until_taken(PsJob *job, PsBuildRequest build, Procedure *procedure,
                                 GError **error)
{
    for (;;) {
        g_autoptr(GError) cause = NULL;
        if (send_once(job, build, procedure, &cause))
            return TRUE;
        /* Until something was sent, it is the caller's choice whether to go on. */
        if (!job->may_have_run && ps_error_may_pass(cause) &&
            !ps_error_is(cause, PS_ERROR_NOT_READY))
            cause->code = PS_ERROR_UNREACHABLE;
        if (!job->may_have_run || !ps_error_may_pass(cause))
            return ps_fail_with(error, &cause);
        g_autoptr(GError) end = NULL;
        if (pause_job(job, PAUSE_AFTER_FAULT, &end))
            continue;
        if (!ps_error_is(cause, PS_ERROR_TIMEOUT))
            cause->code = PS_ERROR_CONNECTION_LOST;
        return ps_error_is(end, PS_ERROR_INTERRUPTED) ? ps_fail_with(error, &end)
                                                      : ps_fail_with(error, &cause);
    }
}

gboolean ps_job_run_procedure(PsJob *job, PsBuildRequest build, GError **error)
{
    Procedure procedure = {0};
    if (!send_until_taken(job, build, &procedure, error))
        return FALSE;
    if (procedure.id != 0 && !ps_job_wait(job, look_at_procedure, &procedure, error))
        return FALSE;
    return procedure.failure == NULL || ps_fail_with(error, &procedure.failure);
}
