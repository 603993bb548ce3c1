/* A fitted pipeline in a model file. */
#include "pipeline/member.h"

#include <stdlib.h>

static Spec *read_spec(const Dataset *data, Archive *archive)
{
    Arena arena = {0};
    char *text = NULL;
    archive_string(archive, &arena, &text);
    Error error;
    Spec *spec = text ? spec_parse(text, &error) : NULL;
    arena_free(&arena);
    if (!archive_require(archive, spec && spec_check_task(spec, data->task, &error))) {
        spec_free(spec);
        return NULL;
    }
    return spec;
}

static Pipeline *read_pipeline(const Dataset *data, Archive *archive)
{
    Spec *spec = read_spec(data, archive);
    if (!spec) {
        return NULL;
    }
    Pipeline *pipeline = pipeline_new(spec, data, 1);
    Member member = {0};
    if (!archive_since(archive, 3)) {
        archive_bool(archive, &(bool){0}); /* whether the target was logged, which `data` says */
    }
    member_archive(&member, spec, data, archive, &pipeline->fitted.arena);
    outputs_archive(&pipeline->outputs, spec, data, archive, &pipeline->fitted.arena);
    pipeline->probabilities = data->class_count > 0 && outputs_give_probabilities(spec);
    pipeline->steps = member.steps;
    pipeline->prep = member.prep;
    pipeline->fitted.state = member.state;
    if (!archive_require(archive, true)) {
        pipeline_free(pipeline);
        return NULL;
    }
    return pipeline;
}

void pipeline_archive(Pipeline **pipeline, const Dataset *data, Archive *archive)
{
    if (archive->reading) {
        *pipeline = read_pipeline(data, archive);
        return;
    }
    char *text = spec_text((*pipeline)->spec);
    archive_string(archive, NULL, &text);
    free(text);
    Member member = pipeline_as_member(*pipeline);
    member_archive(&member, (*pipeline)->spec, data, archive, NULL);
    outputs_archive(&(*pipeline)->outputs, (*pipeline)->spec, data, archive, NULL);
}
