#include "base/error.h"
#include "cluster/submit.h"
#include "ops/reshape-state.h"

/* A refusal may be the echo of a race with the balancer or another run, so the first few pass. */
#define MOST_REFUSALS 4

#define FIRST_REST (250 * G_TIME_SPAN_MILLISECOND)
#define MOST_DOUBLINGS 5

/* HBase 1 answers a move before hbase:meta shows it, by at most this long. */
#define MOVE_LAG (10 * G_TIME_SPAN_SECOND)

typedef struct {
    GPtrArray *request; /* one PsChange, with its regions */
    PsSubmission *submission;
} Job;

static const PsChange *step_of(const Job *job)
{
    return job->request->pdata[0];
}

static void free_job(gpointer data)
{
    Job *job = data;
    ps_submission_free(job->submission);
    g_ptr_array_unref(job->request);
    g_free(job);
}

GPtrArray *ps_reshape_jobs_new(void)
{
    return g_ptr_array_new_with_free_func(free_job);
}

PsRegionMemory *ps_reshape_memory(PsReshape *run, const PsRegion *region)
{
    PsRegionMemory *memory = g_hash_table_lookup(run->memories, region->name);
    if (memory == NULL) {
        memory = g_new0(PsRegionMemory, 1);
        g_hash_table_insert(run->memories, g_bytes_ref(region->name), memory);
    }
    return memory;
}

gboolean ps_reshape_is_free(PsReshape *run, const PsRegion *region)
{
    const PsRegionMemory *memory = ps_reshape_memory(run, region);
    if (memory->is_busy)
        return FALSE;
    gint64 now = g_get_monotonic_time();
    gboolean is_leaving = memory->left != NULL && g_strcmp0(memory->left, region->server) == 0 &&
                          now - memory->left_at < MOVE_LAG;
    gboolean is_free = region->open && !is_leaving && now >= memory->rest_until;
    run->waiting[PS_WAIT_REGION] += !is_free;
    return is_free;
}

void ps_reshape_send(PsReshape *run, PsChange step, guint first, guint count)
{
    g_autoptr(GPtrArray) regions = ps_regions_new();
    for (guint i = first; i < first + count; i++) {
        g_ptr_array_add(regions, ps_region_copy(ps_reshape_region(run, i)));
        ps_reshape_memory(run, ps_reshape_region(run, i))->is_busy = TRUE;
    }
    step.table = run->live->name;
    step.regions = regions;
    Job *job = g_new(Job, 1);
    job->request = ps_changes_new();
    PsChange *change = ps_changes_add(job->request, &step);
    job->submission = ps_cluster_submit(run->cluster, &change, 1);
    g_ptr_array_add(run->jobs, job);
    run->in_transition += count;
}

gboolean ps_reshape_has_answer(const PsReshape *run)
{
    for (guint i = 0; i < run->jobs->len; i++)
        if (ps_submission_poll(((const Job *)run->jobs->pdata[i])->submission))
            return TRUE;
    return FALSE;
}

guint ps_reshape_arrivals(const PsReshape *run, const char *server)
{
    guint arrivals = 0;
    for (guint i = 0; i < run->jobs->len; i++)
        arrivals += g_strcmp0(step_of(run->jobs->pdata[i])->to, server) == 0;
    return arrivals;
}

static void back_off(PsRegionMemory *memory)
{
    memory->rest_until =
        g_get_monotonic_time() + (FIRST_REST << MIN(memory->failures, MOST_DOUBLINGS));
    memory->failures++;
}

static void take_success(PsReshape *run, const PsChange *step)
{
    run->tally->may_have_written = TRUE;
    run->tally->moves += step->kind == PS_CHANGE_MOVE;
    g_clear_error(&run->setback);
    PsRegionMemory *memory = ps_reshape_memory(run, step->regions->pdata[0]);
    if (step->kind == PS_CHANGE_MOVE) {
        memory->left = g_intern_string(step->from);
        memory->left_at = g_get_monotonic_time();
    } else {
        /* The region is gone now, unless HBase passed over the step, as it may again. */
        back_off(memory);
    }
}

static gboolean take_failure(PsReshape *run, const PsChange *step, const GError *failure,
                             GError **error)
{
    PsRegionMemory *memory = ps_reshape_memory(run, step->regions->pdata[0]);
    run->tally->may_have_written |=
        ps_write_may_have_run(failure) && !ps_error_is(failure, PS_ERROR_NOT_READY);
    g_autofree char *key = ps_key_format(step->boundary, PS_KEY_TEXT);
    g_clear_error(&run->setback);
    run->setback = g_error_new(failure->domain, failure->code, "the %s of %s at '%s': %s",
                               ps_change_kind_name(step->kind), step->table, key, failure->message);
    back_off(memory);
    if (ps_error_is_retryable(failure))
        return TRUE;
    return (ps_error_is(failure, PS_ERROR_REFUSED) && ++memory->refusals < MOST_REFUSALS) ||
           ps_fail_with(error, &run->setback);
}

gboolean ps_reshape_take_answers(PsReshape *run, GError **error)
{
    for (guint i = run->jobs->len; i-- > 0;) {
        const Job *job = run->jobs->pdata[i];
        if (!ps_submission_poll(job->submission))
            continue;
        const PsChange *step = step_of(job);
        for (guint j = 0; j < step->regions->len; j++)
            ps_reshape_memory(run, step->regions->pdata[j])->is_busy = FALSE;
        run->in_transition -= step->regions->len;
        const GError *failure = ps_submission_failure(job->submission);
        if (failure == NULL)
            take_success(run, step);
        gboolean goes_on = failure == NULL || take_failure(run, step, failure, error);
        g_ptr_array_remove_index(run->jobs, i);
        if (!goes_on)
            return FALSE;
    }
    return TRUE;
}
