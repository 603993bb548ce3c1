#include "pipeline/cross_fit.h"

#include "base/tasks.h"

typedef struct {
    const InnerFolds *folds;
    FoldFit *fit;
    void *context;
    Job *job;
} CrossFit;

static bool run_fold(void *context, size_t fold, Error *error)
{
    const CrossFit *work = context;
    Job job = JOB_PART(work->job, 1 / (double)work->folds->count);
    const bool ok = job_check(&job, error) &&
                    work->fit(work->context, fold, &work->folds->splits[fold], &job, error);
    job_finish(&job);
    return ok;
}

bool cross_fit(const InnerFolds *folds, FoldFit *fit, void *context, Job *job, Error *error)
{
    CrossFit work = {folds, fit, context, job};
    return tasks_run(job, folds->count, run_fold, &work, error);
}
