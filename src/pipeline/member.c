#include "pipeline/member.h"

#include "model/prep/prep.h"
#include "num/vector.h"

#include <stdlib.h>

Spec *member_spec(const Spec *ensemble, const Spec *member)
{
    Spec *spec = spec_copy(member);
    for (const ParamSpec *const *param = common_params(); *param; param++) {
        ParamValue initial = param_initial(*param);
        const char *text = spec_value(ensemble, (*param)->name)->text;
        if (!text_equal(text, initial.text) && !param_is_of_stage(*param)) {
            Error error;
            spec_set(spec, (*param)->name, text, &error); /* it was accepted once already */
        }
        param_free(&initial);
    }
    return spec;
}

Member pipeline_as_member(const Pipeline *pipeline)
{
    return (Member){pipeline->spec->type, pipeline->steps, pipeline->prep, pipeline->fitted.state};
}

Member member_adopt(Pipeline *pipeline, Fitted *ensemble)
{
    const Member member = pipeline_as_member(pipeline);
    arena_absorb(&ensemble->arena, &pipeline->fitted.arena);
    strings_merge(&ensemble->notes, &pipeline->fitted.notes);
    pipeline_free(pipeline);
    return member;
}

bool member_predict(const Member *member, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    Arena scratch = {0};
    Rows rows = {design->data, design->sample};
    bool ok = job_check(job, error) && steps_transform(&member->steps, &rows, &scratch, job, error);
    if (ok && rows.sample.size > 0) {
        const Design own = prep_design(member->prep, rows.data, &rows.sample, job);
        ok = member->type->predict(member->state, &own, output, job, error);
    }
    arena_free(&scratch);
    return ok;
}

bool member_predict_left_out(const FitInput *input, size_t row, const Output *output, Job *job,
                             Error *error)
{
    const Design *all = &input->design;
    Row *rows = mem_array(all->sample.size, sizeof *rows, error);
    for (size_t i = 0; rows && i + 1 < all->sample.size; i++) {
        rows[i] = (Row)sample_row(&all->sample, i + (i >= row));
    }
    const FitRequest request = {.data = all->data,
                                .train = {.rows = rows, .size = all->sample.size - 1},
                                .specs = input->specs,
                                .variants = input->variants,
                                .seed = input->seed,
                                .split = NO_SPLIT,
                                .transient = true,
                                .job = job};
    Pipeline *pipeline = rows ? member_fit(&request, error) : NULL;
    bool ok = pipeline != NULL;
    if (ok) {
        const Member member = pipeline_as_member(pipeline);
        const Row own = (Row)sample_row(&all->sample, row);
        const Design design = {.data = all->data, .sample = {.rows = &own, .size = 1}};
        const Output place = {output->values + row * pipeline->width, output->stride};
        ok = member_predict(&member, &design, &place, &JOB_PART(job, 0), error);
    }
    pipeline_free(pipeline);
    free(rows);
    return ok;
}

void member_archive(Member *member, const Spec *spec, const Dataset *data, Archive *archive,
                    Arena *arena)
{
    if (archive->reading) {
        member->type = spec->type;
    }
    steps_archive(&member->steps, data, archive, arena);
    Arena scratch = {0};
    Rows shape = {.data = data};
    if (archive_require(archive, member->steps.count == 0 || spec->type->encoding != ENCODE_NONE)) {
        archive->out_of_memory |=
            !steps_transform(&member->steps, &shape, &scratch, &(Job){0}, &(Error){0});
    }
    if (archive_require(archive, true)) {
        prep_archive(&member->prep, spec, shape.data, archive, arena);
    }
    if (archive_require(archive, true)) {
        const Design design = prep_design(member->prep, shape.data, &shape.sample, NULL);
        spec->type->archive(&member->state, spec, &design, archive, arena);
    }
    arena_free(&scratch);
}

bool member_credit(const Pipeline *pipeline, const Dataset *data, Fitted *ensemble, Error *error)
{
    if (!pipeline->fitted.importances) {
        return true;
    }
    if (!ensemble->importances) {
        ensemble->importances = ARENA_ZEROED(&ensemble->arena, double, data->feature_count);
    }
    double *own = mem_small(data->feature_count, sizeof *own);
    const bool ok =
        arena_ok(&ensemble->arena, error) && pipeline_importances(pipeline, data, own, error);
    if (ok) {
        vector_axpy(1, own, ensemble->importances, data->feature_count);
    }
    free(own);
    return ok;
}

void scores_to_votes(double *scores, size_t rows, size_t width)
{
    for (double *row = scores; row < scores + rows * width; row += width) {
        const size_t chosen = predicted_class(row, width);
        for (size_t k = 0; k < width; k++) {
            row[k] = k == chosen;
        }
    }
}
