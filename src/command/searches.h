/* Every setting that has been scored on these rows, by whatever command or pane. Settings that did
 * best among them owe some of that to luck, which `expect` leaves out. */
#pragma once

#include "command/command.h"
#include "eval/study.h"

Searches *searches_new(void);
void searches_free(Searches *searches);

/* Those of the workspace and its forks. Safe from any thread. */
Searches *workspace_searches(const Workspace *workspace);

/* Keeps the study's scores on the chosen metric. */
void searches_record(const Call *call, const Study *study, const Evaluation *const *results);

/* Corrects the scores of `spec`, which may be a shallow copy, for the searches that it led. Returns
 * how many settings it was the best of, or 0 if that changes nothing. */
size_t searches_allow_for(const Call *call, const Dataset *data, const Spec *spec,
                          Evaluation *evaluation);

/* Writes what has been kept since *written, which starts at 0 and is moved on. False if nothing. */
bool searches_write(Searches *searches, size_t *written, Archive *archive);
void searches_read(Searches *searches, Archive *archive);
